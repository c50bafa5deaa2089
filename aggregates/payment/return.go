package payment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// A Request is a return as an operator asked for it.
type Request struct {
	ID, Order string
	Lines     []events.Wanted // without any, all that is left
	Restock   bool
}

// Back is how much of one line has been returned and refunded.
type Back struct {
	Quantity value.Quantity `json:"quantity"`
	Total    value.Amount   `json:"total"`
}

func (p Payment) afterReturn(e events.GoodsReturned) Payment {
	back := make(map[string]Back, len(p.Back)+len(e.Lines))
	maps.Copy(back, p.Back)
	for _, line := range e.Lines {
		back[line.SKU] = Back{back[line.SKU].Quantity + line.Quantity, back[line.SKU].Total + line.Total}
	}
	p.Back, p.Returns = back, e.Sequence
	return p
}

// Return takes back units that were bought and have not gone back yet, in the order of the order's lines.
func (p Payment) Return(r Request) (none events.GoodsReturned, _ error) {
	if p.Status != Earned {
		return none, refusal.New(refusal.NotCompleted, "order %s has not completed, so nothing can be returned", r.Order)
	}
	wanted, err := p.wanted(r.Lines)
	if err != nil {
		return none, err
	}
	returned := events.GoodsReturned{ID: r.ID, Order: r.Order, Customer: p.Customer, Sequence: p.Returns + 1, Restock: r.Restock}
	for _, bought := range p.Lines {
		if quantity := wanted[bought.SKU]; quantity > 0 {
			line := events.ReturnedLine{SKU: bought.SKU, Quantity: quantity, Manual: bought.Manual}
			if line.Total, err = bought.refund(quantity, p.Back[bought.SKU]); err != nil {
				return none, err
			}
			returned.Lines, returned.Amount = append(returned.Lines, line), returned.Amount+line.Total
		}
	}
	if len(returned.Lines) == 0 {
		return none, refusal.New(refusal.OverReturn, "all of order %s has been returned", r.Order)
	}
	return returned, nil
}

// wanted merges the lines by SKU, and refuses the first that goes beyond what is left.
func (p Payment) wanted(lines []events.Wanted) (map[string]value.Quantity, error) {
	left, steps := make(map[string]value.Quantity, len(p.Lines)), make(map[string]value.Quantity, len(p.Lines))
	for _, bought := range p.Lines {
		left[bought.SKU], steps[bought.SKU] = bought.Quantity-p.Back[bought.SKU].Quantity, cmp.Or(bought.Step, value.Unit)
	}
	if len(lines) == 0 {
		return left, nil
	}
	wanted := make(map[string]value.Quantity, len(lines))
	for i, line := range lines {
		most, bought := left[line.SKU]
		switch wanted[line.SKU] += line.Quantity; {
		case line.Quantity <= 0:
			return nil, refusal.NotPositive(refusal.InvalidQuantity, fmt.Sprintf("lines[%d].quantity", i))
		case !bought:
			return nil, refusal.OfField(refusal.OverReturn, fmt.Sprintf("lines[%d].sku", i), "the order has no %s", line.SKU)
		case wanted[line.SKU] > most:
			return nil, refusal.OfField(refusal.OverReturn, fmt.Sprintf("lines[%d].quantity", i), "only %v of %s are left to return", most, line.SKU)
		case line.Quantity%steps[line.SKU] != 0:
			return nil, refusal.OfField(refusal.InvalidQuantity, fmt.Sprintf("lines[%d].quantity", i), "must be a multiple of %v, in which %s was sold", steps[line.SKU], line.SKU)
		}
	}
	return wanted, nil
}

// refund rounds down, so that units which are kept never cost less than their price.
// The line's last return takes the remainder.
func (b Bought) refund(quantity value.Quantity, before Back) (value.Amount, error) {
	if before.Quantity+quantity < b.Quantity {
		return b.UnitPrice.Proceeds(quantity)
	}
	paid, err := b.UnitPrice.Cost(b.Quantity)
	return paid - before.Total, err
}

// A Return is the state of a return's own stream, which is what makes it happen once.
type Return struct {
	events.GoodsReturned
	Rest bool `json:"rest,omitzero"` // it asked for all that was left
}

// ReturnRecorded is the one event of a return's stream.
type ReturnRecorded Return

func (ReturnRecorded) EventType() string { return "ReturnRecorded" }

// ReturnEvents are those of a return's stream.
var ReturnEvents = []events.Event{ReturnRecorded{}}

// EvolveReturn returns the return that the event records.
func EvolveReturn(_ Return, event events.Event) Return { return Return(event.(ReturnRecorded)) }

// Repeats reports whether the return has been made. It refuses a different request under the same id.
func (r Return) Repeats(asked Request) (bool, error) {
	if r.ID != "" && (r.Order != asked.Order || r.Restock != asked.Restock || !r.covers(asked.Lines)) {
		return false, refusal.KeyReused()
	}
	return r.ID != "", nil
}

func (r Return) covers(lines []events.Wanted) bool {
	if r.Rest {
		return len(lines) == 0
	}
	asked := map[string]value.Quantity{}
	for _, line := range lines {
		if asked[line.SKU] += line.Quantity; !value.InRange(asked[line.SKU]) {
			return false
		}
	}
	return len(asked) == len(r.Lines) && !slices.ContainsFunc(r.Lines, func(l events.ReturnedLine) bool { return asked[l.SKU] != l.Quantity })
}
