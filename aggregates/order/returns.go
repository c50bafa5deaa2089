package order

import (
	"maps"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
)

// Returns sum up what has gone back of a completed order.
type Returns struct {
	Heard  value.Tally               `json:"heard"`
	Amount value.Amount              `json:"amount"`
	Units  map[string]value.Quantity `json:"units"` // by SKU
}

// Returned records a return that the wallet has made. The order stays completed.
type Returned events.GoodsReturned

func (Returned) EventType() string { return "OrderReturned" }

func (r Returns) with(e Returned) Returns {
	units := make(map[string]value.Quantity, len(r.Units)+len(e.Lines))
	maps.Copy(units, r.Units)
	for _, line := range e.Lines {
		units[line.SKU] += line.Quantity
	}
	return Returns{r.Heard.With(e.Sequence), r.Amount + e.Amount, units}
}

func (o Order) hearAfterCompletion(answer events.Event) []events.Event {
	if e, ok := answer.(events.GoodsReturned); ok {
		return unless(o.Returns.Heard.Has(e.Sequence), Returned(e))
	}
	return nil
}
