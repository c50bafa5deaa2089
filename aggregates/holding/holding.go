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

// Credit adds a line that the customer has bought.
func (h Holding) Credit(customer string, line events.Line) []events.Event {
	return events.One(Credited{
		Customer: customer, SKU: line.SKU, Quantity: line.Quantity,
		Held: value.Add(h.Quantity, line.Quantity), AverageCost: h.AverageCost.Average(h.Quantity, line.Quantity, line.Total),
	})
}

// Debit takes units away. Those that stay keep their average cost.
func (h Holding) Debit(customer, sku string, quantity value.Quantity) ([]events.Event, error) {
	if quantity <= 0 {
		return nil, refusal.NotPositive(refusal.InvalidQuantity, "quantity")
	}
	if quantity > h.Quantity {
		return nil, refusal.OfField(refusal.OverHolding, "quantity", "the customer holds only %v of %s", h.Quantity, sku)
	}
	return events.One(Debited{Customer: customer, SKU: sku, Quantity: quantity, Held: h.Quantity - quantity, AverageCost: h.AverageCost}), nil
}
