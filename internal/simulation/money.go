package simulation

import (
	"strings"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/invoice"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/product"
	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
	"example.com/till/eventstore"
)

func (b *books) enterPayment(event events.Event) {
	switch e := event.(type) {
	case events.PaymentProcessed:
		t := b.trail(e.Order)
		b.require(!t.calledOff[atWallet], "a request that its refund has overtaken takes no money")
		b.once(&t.charged, "an order is charged once")
		b.once(&t.paymentAnswered, "a refused payment stays refused")
		b.accounts[t.customer].balance -= t.total
	case events.PaymentFailed:
		t := b.trail(e.Order)
		b.once(&t.paymentAnswered, "a request for payment is answered once")
		b.require(t.calledOff[atWallet] || b.accounts[t.customer].balance < t.total, "a wallet that can pay does")
	case events.PaymentRefunded:
		t := b.trail(e.Order)
		b.once(&t.refunded, "an order is refunded once")
		b.require(t.charged && t.failure != "", "only a failed order's charge is refunded")
		b.accounts[t.customer].balance += t.total
	case payment.Captured:
		t := b.trail(e.Order)
		b.once(&t.captured, "a charge is earned once")
		for p, quantity := range t.bought {
			b.hold(t.customer, p, quantity)
		}
	case events.GoodsReturned:
		b.enterReturn(e)
	}
}

func (b *books) hold(customer, p int, quantity value.Quantity) {
	if catalog[p].Fulfilment == product.Instant {
		b.accounts[customer].held[p] += quantity
	}
}

func (b *books) enterReturn(e events.GoodsReturned) {
	t := b.trail(e.Order)
	b.require(t.completed, "only a completed order is returned")
	b.count(!t.committed, returnOvertook)
	for _, line := range e.Lines {
		p := productAt(line.SKU)
		t.returned[p] += line.Quantity
		b.require(t.returned[p] <= t.bought[p], "no more is returned than was bought")
		b.hold(t.customer, p, -line.Quantity)
		if e.Restock {
			t.restocked[p] += line.Quantity
		}
	}
	t.paidBack += e.Amount
	b.accounts[t.customer].balance += e.Amount
	b.require(t.paidBack <= t.total, "returns pay back no more than was paid")
	b.require(t.returned != t.bought || t.paidBack == t.total, "returning everything pays back everything")
}

func (b *books) enterMovement(fact eventstore.Fact) {
	switch e := fact.Event.(type) {
	case wallet.Transferred:
		if strings.HasPrefix(fact.Stream, "withdrawal") {
			e.Amount = -e.Amount
		}
		b.accounts[customerAt(e.Customer)].balance += e.Amount
	case wallet.Reversed:
		b.accounts[customerAt(e.Customer)].balance -= e.Taken
	case holding.Consumed:
		b.hold(customerAt(e.Customer), productAt(e.SKU), -e.Quantity)
	case events.HoldingSold:
		c, p := customerAt(e.Customer), productAt(e.SKU)
		b.hold(c, p, -e.Quantity)
		b.sold[p] += e.Quantity
		b.accounts[c].balance += value.Amount(int64(*catalog[p].BuybackPrice) * int64(e.Quantity) / 1_000_000)
	}
}

func (b *books) enterLedger(event events.Event) {
	switch e := event.(type) {
	case wallet.Debited:
		*b.house(e.Against) += e.Amount
	case wallet.Credited:
		*b.house(e.Against) -= e.Amount
	case payment.Captured:
		b.escrow, b.revenue = b.escrow-e.Amount, b.revenue+e.Amount
	}
}

func (b *books) house(name wallet.Account) *value.Amount {
	switch name {
	case wallet.Escrow:
		return &b.escrow
	case wallet.Revenue:
		return &b.revenue
	default:
		return &b.elsewhere
	}
}

func (b *books) enterInvoice(event events.Event) {
	switch e := event.(type) {
	case invoice.Issued:
		t := b.trail(e.Order)
		b.once(&t.invoiced, "an order is invoiced once")
		b.invoices++
		equal(b, e.Number, b.invoices, "invoices are numbered without gaps")
		equal(b, e.Total, t.total, "an invoice is for the order's total")
	case invoice.CreditNoteIssued:
		t := b.trail(e.Order)
		t.credited += e.Total
		b.require(t.invoiced && t.credited <= t.paidBack, "a credit note follows its invoice and its return")
		b.creditNotes++
		equal(b, e.Number, b.creditNotes, "credit notes are numbered without gaps")
	}
}
