package audit

import "slices"

// checkTerms holds an event to the order as it was placed.
func (a *auditor) checkTerms(t *trail, e *event) {
	placed := t.first["OrderSubmitted"]
	agree(a, e, "order", e.Order, t.id)
	if e.Customer != "" || e.name == "InvoiceIssued" {
		agree(a, e, "customer", e.Customer, placed.Customer)
	}
	switch e.name {
	case "OrderSubmitted":
		agree(a, e, "total", e.Total, totalOf(e.Lines))
	case "OrderCompleted", "InvoiceIssued":
		agree(a, e, "total", e.Total, placed.Total)
		agreeAll(a, e, "lines", e.Lines, placed.Lines)
	case "PaymentRequested", "PaymentProcessed", "PaymentRefunded":
		agree(a, e, "amount", e.Amount, placed.Total)
	case "PaymentCaptured":
		agree(a, e, "amount", e.Amount, placed.Total)
		agreeAll(a, e, "lines", e.Lines, pricesOf(placed.Lines))
		a.checkMoves(e, holdingMoves(placed))
	case "StockReserved":
		a.checkItems(e, placed.Customer, placed.Lines, "StockHeld", "AllowanceUsed")
	case "StockReleased":
		a.checkItems(e, placed.Customer, reservedLines(t), "StockFreed", "AllowanceRestored")
	case "StockCommitted":
		agreeAll(a, e, "items", e.Items, itemsOf(placed.Lines))
	case "ShipmentDispatched":
		if completed := t.first["OrderCompleted"]; completed != nil {
			agree(a, e, "tracking number", e.Tracking, completed.Tracking)
		}
	}
}

func agree[T comparable](a *auditor, e *event, field string, got, want T) {
	if got != want {
		a.blameOrder(Mismatch, e, "has the %s %v, where the order gives %v", field, got, want)
	}
}

func agreeAll[T comparable](a *auditor, e *event, field string, got, want []T) {
	if !slices.Equal(got, want) {
		a.blameOrder(Mismatch, e, "has other %s than the order", field)
	}
}

// checkItems checks that a reservation's decision covers the lines, and that stock and allowances moved with it.
// With no ofStock, stock must stay as it is.
func (a *auditor) checkItems(e *event, customer string, lines []line, ofStock, ofAllowance string) {
	items := itemsOf(lines)
	agreeAll(a, e, "items", e.Items, items)
	var want []move
	for _, it := range items {
		if !it.Untracked && ofStock != "" {
			want = append(want, move{ofStock, it.SKU, it.Quantity})
		}
		if it.Limited {
			want = append(want, move{ofAllowance, pairID(customer, it.SKU), it.Quantity})
		}
	}
	a.checkMoves(e, want)
}

func (a *auditor) checkMoves(decision *event, want []move) {
	if !a.moves[decision.service].are(decision, want) {
		a.blameOrder(Mismatch, decision, "is not followed by exactly the changes that the order's lines give")
	}
}

func totalOf(lines []line) (total number) {
	for _, l := range lines {
		total += l.Total
	}
	return total
}

func reservedLines(t *trail) []line {
	if !t.has("StockReserved") {
		return nil
	}
	return t.first["OrderSubmitted"].Lines
}

func itemsOf(lines []line) []item {
	items := make([]item, len(lines))
	for i, l := range lines {
		items[i] = item{SKU: l.SKU, Quantity: l.Quantity, Untracked: l.Untracked, Limited: l.MaxPerCustomer > 0}
	}
	return items
}

// pricesOf returns what a payment keeps of the lines.
func pricesOf(lines []line) []line {
	kept := make([]line, len(lines))
	for i, l := range lines {
		kept[i] = line{SKU: l.SKU, Quantity: l.Quantity, UnitPrice: l.UnitPrice, Manual: l.Manual}
	}
	return kept
}

func holdingMoves(placed *event) (want []move) {
	for _, l := range placed.Lines {
		if !l.Manual {
			want = append(want, move{"HoldingCredited", pairID(placed.Customer, l.SKU), l.Quantity})
		}
	}
	return want
}
