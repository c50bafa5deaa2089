package order

import (
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// Terms are the shop's limit on an order, and how long each step may take.
type Terms struct {
	Limit                                              value.Amount
	Submitted, StockReserved, Shipping, ManualShipping time.Duration
}

// A Request is an order as the buyer asked for it.
type Request struct {
	ID, Customer string
	Lines        []events.Wanted
	MaxTotal     *value.Amount
	Origin       string // the id of the HTTP request; a repeat may have another
}

// Place starts the order with the lines that the catalog quoted for the request.
// A request that the order already answers changes nothing.
func (o Order) Place(r Request, quoted []events.Line, terms Terms, now time.Time) ([]events.Event, error) {
	if o.Exists() {
		if !o.answers(r) {
			return nil, refusal.KeyReused()
		}
		return nil, nil
	}
	if len(quoted) == 0 {
		return nil, refusal.OfField(refusal.Invalid, "lines", "must not be empty")
	}
	var total value.Amount
	for _, line := range quoted {
		if total += line.Total; !value.InRange(total) {
			return nil, refusal.OfField(refusal.TooLarge, "lines", "the order's total %v", value.ErrTooLarge)
		}
	}
	if r.MaxTotal != nil && total > *r.MaxTotal {
		return nil, refusal.OfField(refusal.PriceChanged, "max_total", "the order now costs %v, which is above %v", total, *r.MaxTotal)
	}
	return events.One(events.OrderSubmitted{
		Order: r.ID, Customer: r.Customer, Lines: quoted, Total: total, MaxTotal: r.MaxTotal,
		PlacedAt: now, Request: r.Origin, Deadline: now.Add(terms.Submitted),
	}), nil
}

// answers compares only what the buyer chose, so a change in the catalog makes no difference.
func (o Order) answers(r Request) bool {
	if o.Customer != r.Customer || !value.Same(o.MaxTotal, r.MaxTotal) {
		return false
	}
	left := make(map[string]events.Line, len(o.Lines))
	for _, line := range o.Lines {
		left[line.SKU] = line
	}
	for _, wanted := range r.Lines {
		line := left[wanted.SKU]
		if wanted.Quantity <= 0 || wanted.Quantity > line.Quantity || !value.Same(wanted.UnitPrice, line.OwnPrice()) {
			return false
		}
		if line.Quantity -= wanted.Quantity; line.Quantity == 0 {
			delete(left, line.SKU)
		} else {
			left[line.SKU] = line
		}
	}
	return len(left) == 0
}
