package audit

import "slices"

// An echo is the event by which a service shows, once, that it has heard a return.
type echo struct{ service, name string }

var echoes = []echo{{orders, "OrderReturned"}, {inventory, "StockReturned"}, {invoicing, "CreditNoteIssued"}, {invoicing, "CreditDeferred"}}

type echoOf struct {
	name     string
	sequence int64
}

// returns is the check of one order's returns.
type returns struct {
	*auditor
	*trail
	customer     string
	bought, back map[string]line // by SKU
	made         map[int64]*event
	heard        map[echoOf]bool
}

func (a *auditor) checkReturns(t *trail) {
	if !t.has("GoodsReturned") && !slices.ContainsFunc(echoes, func(e echo) bool { return t.has(e.name) }) {
		return
	}
	placed := t.first["OrderSubmitted"]
	r := returns{a, t, placed.Customer, map[string]line{}, map[string]line{}, map[int64]*event{}, map[echoOf]bool{}}
	for _, l := range placed.Lines {
		r.bought[l.SKU] = l
	}
	r.each("GoodsReturned", r.checkReturn)
	for _, echo := range echoes {
		r.each(echo.name, r.checkEcho)
	}
	r.each("GoodsReturned", r.checkHeard)
}

func (t *trail) each(name string, check func(*event)) {
	for _, e := range t.events {
		if e.name == name {
			check(e)
		}
	}
}

func (r returns) checkReturn(e *event) {
	agree(r.auditor, e, "sequence", e.Sequence, int64(len(r.made)+1))
	agree(r.auditor, e, "amount", e.Amount, totalOf(e.Lines))
	r.made[e.Sequence] = e
	var taken []move
	for _, l := range e.Lines {
		r.checkLine(e, l)
		if !r.bought[l.SKU].Manual {
			taken = append(taken, move{"HoldingDebited", pairID(r.customer, l.SKU), l.Quantity})
		}
	}
	r.checkMoves(e, taken)
}

func (r returns) checkLine(e *event, l line) {
	bought, before := r.bought[l.SKU], r.back[l.SKU]
	after := line{Quantity: before.Quantity + l.Quantity, Total: before.Total + l.Total}
	switch r.back[l.SKU] = after; {
	case after.Quantity > bought.Quantity || after.Total > bought.Total:
		r.blameOrder(OverReturn, e, "brings %q to %v units for %v, of %v bought for %v", l.SKU, after.Quantity, after.Total, bought.Quantity, bought.Total)
	case after.Quantity == bought.Quantity:
		agree(r.auditor, e, "last refund", l.Total, bought.Total-before.Total)
	case !l.Total.isProceeds(bought.UnitPrice, l.Quantity):
		r.blameOrder(Mismatch, e, "refunds %v for %v units at %v", l.Total, l.Quantity, bought.UnitPrice)
	}
}

func (r returns) checkEcho(e *event) {
	if r.heard[echoOf{e.name, e.Sequence}] {
		r.blameOrder(Duplicate, e, "repeats return %d", e.Sequence)
	}
	r.heard[echoOf{e.name, e.Sequence}] = true
	switch made := r.made[e.Sequence]; {
	case made != nil:
		r.checkEchoTerms(e, made)
	case r.outran(e, wallet):
		r.pending = true
	default:
		r.blameOrder(MissingCause, e, "needs return %d in wallet, and there is none", e.Sequence)
	}
}

func (r returns) checkEchoTerms(e, made *event) {
	lines := slices.Clone(made.Lines) // on the order's terms
	for i, l := range made.Lines {
		lines[i] = r.bought[l.SKU]
		lines[i].Quantity, lines[i].Total = l.Quantity, l.Total
	}
	switch e.name {
	case "StockReturned":
		agree(r.auditor, e, "restock", e.Restock, made.Restock)
		r.checkItems(e, r.customer, lines, onlyIf(made.Restock, "StockFreed"), "AllowanceRestored")
	case "CreditNoteIssued":
		agree(r.auditor, e, "total", e.Total, made.Amount)
		agree(r.auditor, e, "return", e.Return, made.ID)
		agreeAll(r.auditor, e, "lines", e.Lines, lines)
		if invoice := r.first["InvoiceIssued"]; invoice != nil {
			agree(r.auditor, e, "invoice number", e.InvoiceNumber, invoice.Number)
		}
	default:
		agree(r.auditor, e, "amount", e.Amount, made.Amount)
		agreeAll(r.auditor, e, "lines", e.Lines, made.Lines)
	}
}

// checkHeard takes a deferral for the credit note for as long as there is no invoice.
func (r returns) checkHeard(e *event) {
	for _, echo := range echoes {
		needless := echo.service == invoicing && r.has("InvoiceIssued") == (echo.name == "CreditDeferred")
		if !needless && !r.heard[echoOf{echo.name, e.Sequence}] {
			r.miss(r.trail, e, in(echo.service, echo.name))
		}
	}
}

func onlyIf(applies bool, name string) string {
	if applies {
		return name
	}
	return ""
}
