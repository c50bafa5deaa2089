// Package stock is the units of one product that are free to be sold. They never go below zero.
// Reserved units belong to their reservations, so completing an order does not touch this stream.
package stock

import (
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// Stock is the state of one product's stream in inventory.
type Stock struct {
	Available value.Quantity `json:"available"`
}

// An Adjustment is a change in what is on hand. It is also the state of the adjustment's own stream.
type Adjustment struct {
	ID        string         `json:"id"`
	SKU       string         `json:"sku"`
	Quantity  value.Quantity `json:"quantity"`
	Available value.Quantity `json:"available"` // afterwards
}

type (
	// Received says that units have come in.
	Received Adjustment
	// WrittenOff says that units were lost or spoilt.
	WrittenOff Adjustment
	// Restocked says that units were bought back from a customer.
	Restocked Adjustment
	// Held says that a reservation has taken units.
	Held struct {
		Quantity value.Quantity `json:"quantity"`
	}
	// Freed says that a reservation has given its units back.
	Freed struct {
		Quantity value.Quantity `json:"quantity"`
	}
	// Adjusted is the one event of an adjustment's own stream.
	Adjusted Adjustment
)

func (Received) EventType() string   { return "StockReceived" }
func (WrittenOff) EventType() string { return "StockWrittenOff" }
func (Restocked) EventType() string  { return "StockRestocked" }
func (Held) EventType() string       { return "StockHeld" }
func (Freed) EventType() string      { return "StockFreed" }
func (Adjusted) EventType() string   { return "AdjustmentRecorded" }

// Events are those of a product's stream in inventory.
var Events = []events.Event{Held{}, Freed{}, Received{}, WrittenOff{}, Restocked{}}

// Evolve returns the stock after the event.
func Evolve(s Stock, event events.Event) Stock {
	switch e := event.(type) {
	case Received:
		s.Available = value.Add(s.Available, e.Quantity)
	case Restocked:
		s.Available = value.Add(s.Available, e.Quantity)
	case Freed:
		s.Available = value.Add(s.Available, e.Quantity)
	case WrittenOff:
		s.Available -= e.Quantity
	case Held:
		s.Available -= e.Quantity
	}
	return s
}

// Receive adds units.
func (s Stock) Receive(a Adjustment) ([]events.Event, error) {
	if a.Quantity <= 0 {
		return nil, refusal.NotPositive(refusal.InvalidQuantity, "quantity")
	}
	if a.Available = value.Add(s.Available, a.Quantity); !value.InRange(a.Available) {
		return nil, refusal.OfField(refusal.TooLarge, "quantity", "the stock of %s %v", a.SKU, value.ErrTooLarge)
	}
	return events.One(Received(a)), nil
}

// Restock adds units that were sold back. That has happened, so it refuses nothing.
func (s Stock) Restock(sale events.HoldingSold) Restocked {
	return Restocked{ID: sale.ID, SKU: sale.SKU, Quantity: sale.Quantity, Available: value.Add(s.Available, sale.Quantity)}
}

// WriteOff removes units, but none that an order has reserved.
func (s Stock) WriteOff(a Adjustment) ([]events.Event, error) {
	if a.Quantity <= 0 {
		return nil, refusal.NotPositive(refusal.InvalidQuantity, "quantity")
	}
	if a.Available = s.Available - a.Quantity; a.Available < 0 {
		return nil, refusal.OfField(refusal.InsufficientStock, "quantity", "only %v of %s are in stock and not reserved", s.Available, a.SKU)
	}
	return events.One(WrittenOff(a)), nil
}

// AdjustmentEvents are those of an adjustment's own stream.
var AdjustmentEvents = []events.Event{Adjusted{}}

// EvolveAdjustment returns the adjustment that the event records.
func EvolveAdjustment(_ Adjustment, event events.Event) Adjustment {
	return Adjustment(event.(Adjusted))
}

// Repeats reports whether the adjustment has been made. It refuses a different one under the same id.
func (a Adjustment) Repeats(asked Adjustment) (bool, error) {
	if a.ID != "" && (a.SKU != asked.SKU || a.Quantity != asked.Quantity) {
		return false, refusal.KeyReused()
	}
	return a.ID != "", nil
}
