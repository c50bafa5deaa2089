package holding

import (
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// A Consumption is units used up. It is also the state of its own stream.
type Consumption struct {
	ID       string         `json:"id"`
	Customer string         `json:"customer_id"`
	SKU      string         `json:"sku"`
	Quantity value.Quantity `json:"quantity"`
	Held     value.Quantity `json:"held"` // afterwards
}

// Consumed is the one event of a consumption's stream.
type Consumed Consumption

func (Consumed) EventType() string { return "HoldingConsumed" }

// ConsumptionEvents are those of a consumption's stream.
var ConsumptionEvents = []events.Event{Consumed{}}

// EvolveConsumption returns the consumption that the event records.
func EvolveConsumption(_ Consumption, event events.Event) Consumption {
	return Consumption(event.(Consumed))
}

// Repeats reports whether the units have been used up. It refuses a different request under the same id.
func (c Consumption) Repeats(asked Consumption) (bool, error) {
	if c.ID != "" && (c.Customer != asked.Customer || c.SKU != asked.SKU || c.Quantity != asked.Quantity) {
		return false, refusal.KeyReused()
	}
	return c.ID != "", nil
}
