// Package holding is what one customer owns of one instant product, and what it cost on average.
package holding

import (
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// A Holding is the state of one customer's stream for one product.
type Holding struct {
	Quantity    value.Quantity `json:"quantity"`
	AverageCost value.Price    `json:"average_cost"`
}

// A Change is units coming or going, with the holding as it is afterwards.
type Change struct {
	Customer    string         `json:"customer_id"`
	SKU         string         `json:"sku"`
	Quantity    value.Quantity `json:"quantity"`
	Held        value.Quantity `json:"held"`
	AverageCost value.Price    `json:"average_cost"`
}

type (
	// Credited says that a completed order has brought units.
	Credited Change
	// Debited says that units are gone.
	Debited Change
)

func (Credited) EventType() string { return "HoldingCredited" }
func (Debited) EventType() string  { return "HoldingDebited" }

// Events are those of a holding's stream.
var Events = []events.Event{Credited{}, Debited{}}

// Evolve returns the holding after the event.
func Evolve(h Holding, event events.Event) Holding {
	switch e := event.(type) {
	case Credited:
		return Holding{e.Held, e.AverageCost}
	case Debited:
		return Holding{e.Held, e.AverageCost}
	}
	return h
}

// Most is where a holding stops growing: 10^14 units, or a hundred lines of the largest quantity.
// A completed order cannot be refused, so what it brings beyond that is dropped.
const Most = 1e14 * value.Unit

// Credit adds a line that the customer has bought.
func (h Holding) Credit(customer string, line events.Line) []events.Event {
	return events.One(Credited{
		Customer: customer, SKU: line.SKU, Quantity: line.Quantity,
		Held: min(h.Quantity+line.Quantity, Most), AverageCost: h.AverageCost.Average(h.Quantity, line.Quantity, line.Total),
	})
}

// Debit takes units away. Those that stay keep their average cost.
func (h Holding) Debit(customer, sku string, quantity value.Quantity) ([]events.Event, error) {
	return h.debit("quantity", customer, sku, quantity)
}

// TakeBack is Debit for a returned line. The units need not be the very ones that its order brought.
func (h Holding) TakeBack(customer string, line events.ReturnedLine) ([]events.Event, error) {
	return h.debit("lines", customer, line.SKU, line.Quantity)
}

func (h Holding) debit(field, customer, sku string, quantity value.Quantity) ([]events.Event, error) {
	if quantity <= 0 {
		return nil, refusal.NotPositive(refusal.InvalidQuantity, field)
	}
	if quantity > h.Quantity {
		return nil, refusal.OfField(refusal.OverHolding, field, "the customer holds only %v of %s", h.Quantity, sku)
	}
	return events.One(Debited{Customer: customer, SKU: sku, Quantity: quantity, Held: h.Quantity - quantity, AverageCost: h.AverageCost}), nil
}
