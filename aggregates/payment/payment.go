// Package payment is one order's money: charged at most once, and then either refunded or earned.
// What was earned can go back by returns, and never more than was paid.
package payment

import (
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
)

// A Status is where the money is. It is empty before anything was asked.
type Status string

// The statuses.
const (
	Charged  Status = "charged"
	Declined Status = "declined"
	Voided   Status = "voided"
	Refunded Status = "refunded"
	Earned   Status = "captured"
)

// A Payment is the state of one order's stream in the wallet service.
type Payment struct {
	Status   Status       `json:"status"`
	Customer string       `json:"customer_id,omitzero"`
	Amount   value.Amount `json:"amount"`
	Answered bool         `json:"answered"` // the request for payment has had its yes or no

	Lines   []Bought        `json:"lines,omitempty"`
	Back    map[string]Back `json:"back,omitempty"` // by SKU
	Returns int             `json:"returns,omitzero"`
}

// Bought is as much of an order's line as a return needs.
type Bought struct {
	SKU       string         `json:"sku"`
	Quantity  value.Quantity `json:"quantity"`
	UnitPrice value.Price    `json:"unit_price"`
	Step      value.Quantity `json:"step,omitzero"` // 1 if it is left out
	Manual    bool           `json:"manual,omitzero"`
}

// Captured says that the charge has moved from escrow to revenue.
type Captured struct {
	Order  string       `json:"order_id"`
	Amount value.Amount `json:"amount"`
	Lines  []Bought     `json:"lines"`
}

func (Captured) EventType() string { return "PaymentCaptured" }

// Events are those of a payment's stream.
var Events = []events.Event{
	events.PaymentProcessed{}, Captured{}, events.PaymentFailed{}, events.PaymentRefunded{}, events.PaymentVoided{}, events.GoodsReturned{},
}

// Evolve returns the payment after the event.
func Evolve(p Payment, event events.Event) Payment {
	switch e := event.(type) {
	case events.PaymentProcessed:
		p.Status, p.Customer, p.Amount, p.Answered = Charged, e.Customer, e.Amount, true
	case events.PaymentFailed:
		if p.Answered = true; p.Status != Voided {
			p.Status = Declined
		}
	case events.PaymentRefunded:
		p.Status = Refunded
	case events.PaymentVoided:
		p.Status = Voided
	case Captured:
		p.Status, p.Lines = Earned, e.Lines
	case events.GoodsReturned:
		return p.afterReturn(e)
	}
	return p
}

// Charge takes the amount if the balance covers it. It answers once,
// so a later deposit does not turn a redelivered request into a charge.
func (p Payment) Charge(request events.PaymentRequested, balance value.Amount) []events.Event {
	switch {
	case p.Answered:
		return nil
	case p.Status == Voided:
		return events.One(events.PaymentFailed{Order: request.Order, Reason: events.Cancelled})
	case request.Amount > balance:
		return events.One(events.PaymentFailed{Order: request.Order, Reason: events.InsufficientFunds})
	}
	return events.One(events.PaymentProcessed{Order: request.Order, Customer: request.Customer, Amount: request.Amount})
}

// Refund returns the amount that was charged. Where none was, the void that it records
// is both the order's acknowledgement and a bar to a charge that is still on its way.
func (p Payment) Refund(order string) []events.Event {
	switch p.Status {
	case "", Declined:
		return events.One(events.PaymentVoided{Order: order})
	case Charged:
		return events.One(events.PaymentRefunded{Order: order, Customer: p.Customer, Amount: p.Amount})
	case Voided, Refunded, Earned:
	}
	return nil
}

// Capture earns the charge, and keeps what it paid for.
func (p Payment) Capture(order string, lines []events.Line) []events.Event {
	if p.Status != Charged {
		return nil
	}
	bought := make([]Bought, len(lines))
	for i, line := range lines {
		bought[i] = Bought{line.SKU, line.Quantity, line.UnitPrice, line.Step, line.Manual}
	}
	return events.One(Captured{Order: order, Amount: p.Amount, Lines: bought})
}
