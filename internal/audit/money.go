package audit

import "strings"

// money is the book of the wallet service.
type money struct {
	*auditor
	pairs    *pairs
	credits  *moves
	house    map[string]sum
	folios   map[folio]sum
	wallets  map[string]purse
	holdings map[string]holding
	// returning is set between a return and its record, where the holdings that fall are the return's.
	returning bool
}

// A purse is what a wallet's entries add up to, and the balance that the last of them states.
type purse struct{ summed, stated number }

// A folio is one of the house's accounts within a stretch of folioSize positions.
type folio struct {
	index   int64
	account string
}

const folioSize = 4096

// mostHeld is where a holding stops growing: 10^14 units.
const mostHeld number = 1e18

type holding struct{ quantity, averageCost number }

func openMoney(a *auditor, p *pairs) book {
	return &money{
		auditor: a, pairs: p, credits: a.openMoves(wallet),
		house: map[string]sum{}, folios: map[folio]sum{}, wallets: map[string]purse{}, holdings: map[string]holding{},
	}
}

func (b *money) enter(e *event) {
	switch e.family {
	case "wallet":
		b.enterWallet(e, signed(e.Amount, e.name == "WalletDebited"))
	case "payment":
		b.enterPayment(e)
	case "deposit", "withdrawal":
		b.enterTransfer(e)
	case "holding":
		b.enterHolding(e)
	case "sale":
		b.pairs.record(e, movement{"sale", e.ID, e.Customer, "buyback", e.Proceeds, e.Balance})
		fallthrough
	case "consumption":
		b.checkRecord(e)
		b.pairs.record(e, movement{kind: "holding", owner: pairID(e.Customer, e.SKU), change: -e.Quantity, after: e.Held})
	case "return":
		b.checkRecord(e)
		b.pairs.record(e, returnOf(e))
		b.returning = false
	}
}

func returnOf(e *event) movement {
	return movement{kind: "goods", id: e.ID, owner: e.Order, change: e.Amount, after: number(e.Sequence)}
}

func (b *money) enterTransfer(e *event) {
	funding := "funding:" + e.Source
	switch e.name {
	case "TransferRecorded":
		b.checkRecord(e)
		b.pairs.record(e, movement{e.family, e.ID, e.Customer, funding, signed(e.Amount, e.family == "withdrawal"), e.Balance})
	case "DepositReversed":
		b.pairs.record(e, movement{"reversal", e.ID, e.Customer, funding, -e.Taken, e.Balance})
		if e.Lost > 0 {
			b.pairs.record(e, movement{"loss", e.ID, e.Customer, funding, e.Lost, 0})
		}
	case "LossBooked":
		b.pairs.entry(e, movement{"loss", e.ID, e.Customer, e.Against, e.Amount, 0})
		b.post(e, "losses", -e.Amount)
		b.post(e, e.Against, e.Amount)
	}
}

func (b *money) enterWallet(e *event, change number) {
	before := b.wallets[e.id]
	b.checkOwner(e, e.Customer)
	b.checkTotal(e, before.stated, change, e.Balance)
	b.wallets[strings.Clone(e.id)] = purse{before.summed + change, e.Balance}
	b.post(e, e.Against, -change)
	switch e.Kind {
	case "purchase", "refund":
		b.pairs.entry(e, movement{e.Kind, e.Order, e.Customer, e.Against, change, 0})
	case "return":
		b.pairs.entry(e, movement{e.Kind, e.ID + e.Order, e.Customer, e.Against, change, 0})
	default:
		b.pairs.entry(e, movement{e.Kind, e.ID, e.Customer, e.Against, change, e.Balance})
	}
	if m := b.models["ledger_entries"]; m.includes(e) {
		m.expect(intCell(e.position), e.Customer, e.Kind, e.ID, e.Order, change.String(), e.Balance.String(), e.Against, timeCell(e.recordedAt))
	}
}

func (b *money) enterPayment(e *event) {
	b.credits.lead(e)
	switch e.name {
	case "PaymentProcessed":
		b.pairs.record(e, movement{"purchase", e.id, e.Customer, "escrow", -e.Amount, 0})
	case "PaymentRefunded":
		b.pairs.record(e, movement{"refund", e.id, e.Customer, "escrow", e.Amount, 0})
	case "GoodsReturned":
		b.pairs.record(e, movement{"return", e.ID + e.id, e.Customer, "revenue", e.Amount, 0})
		b.pairs.entry(e, returnOf(e))
		b.returning = true
	case "PaymentCaptured":
		b.post(e, "escrow", -e.Amount)
		b.post(e, "revenue", e.Amount)
	}
}

func (b *money) enterHolding(e *event) {
	debited := e.name == "HoldingDebited"
	b.checkOwner(e, pairID(e.Customer, e.SKU))
	before := b.holdings[e.id].quantity
	b.checkTotal(e, before, min(signed(e.Quantity, debited), mostHeld-before), e.Held)
	b.holdings[strings.Clone(e.id)] = holding{e.Held, e.AverageCost}
	if debited && !b.returning {
		b.pairs.entry(e, movement{kind: "holding", owner: e.id, change: -e.Quantity, after: e.Held})
	} else {
		b.credits.follow(e)
	}
}

func (b *money) post(e *event, account string, change number) {
	f := folio{e.position / folioSize, account}
	b.house[account], b.folios[f] = b.house[account].plus(change), b.folios[f].plus(change)
}

func (b *money) stops() []stop {
	return []stop{
		{b.models["ledger_balances"], b.compareBalances},
		{b.models["house_totals"], b.compareFolios},
		{b.models["holdings"], b.compareHoldings},
	}
}

func (b *money) compareFolios(m *model) {
	for f, change := range b.folios {
		m.expect(intCell(f.index)+"/"+f.account, change.String())
	}
}

func (b *money) compareBalances(m *model) {
	for account, balance := range b.house {
		m.expect(account, balance.String())
	}
	for customer, p := range b.wallets {
		m.expect("customer:"+customer, p.summed.String())
	}
}

func (b *money) compareHoldings(m *model) {
	for id, h := range b.holdings {
		if h.quantity > 0 {
			m.expect(id, h.quantity.String(), h.averageCost.String())
		}
	}
}

// close sums the balances that the wallets state. Their postings would sum to zero whatever they said.
func (b *money) close() {
	var total sum
	for _, balance := range b.house {
		total = sum{total.Add(balance.Decimal)}
	}
	for _, p := range b.wallets {
		total = total.plus(p.stated)
	}
	if !total.IsZero() {
		b.flag(MoneySum, wallet, "accounts", "the customers' balances and the house's accounts sum to %v", total)
	}
	b.escrow = b.house["escrow"]
}
