package holding

import "example.com/till/aggregates/events"

// A Sale is units that the shop buys back. It is also the state of its own stream.
type Sale events.HoldingSold

// SaleEvents are those of a sale's stream.
var SaleEvents = []events.Event{events.HoldingSold{}}

// EvolveSale returns the sale that the event records.
func EvolveSale(_ Sale, event events.Event) Sale { return Sale(event.(events.HoldingSold)) }

// Repeats reports whether the sale has been made. It refuses a different request under the same id,
// but compares only what the seller chose, so a change in the catalog makes no difference.
func (s Sale) Repeats(asked Sale) (bool, error) { return s.units().Repeats(asked.units()) }

func (s Sale) units() Consumption {
	return Consumption{ID: s.ID, Customer: s.Customer, SKU: s.SKU, Quantity: s.Quantity}
}
