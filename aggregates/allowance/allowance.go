// Package allowance counts what one customer has reserved or bought of one limited product.
package allowance

import (
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
)

// An Allowance is the state of one customer's stream for one product.
type Allowance struct {
	Used value.Quantity `json:"used"`
}

type (
	// Used says that a reservation counts against the limit.
	Used struct {
		Quantity value.Quantity `json:"quantity"`
	}
	// Restored says that units count no longer.
	Restored struct {
		Quantity value.Quantity `json:"quantity"`
	}
)

func (Used) EventType() string     { return "AllowanceUsed" }
func (Restored) EventType() string { return "AllowanceRestored" }

// Events are those of an allowance's stream.
var Events = []events.Event{Used{}, Restored{}}

// Evolve returns the allowance after the event.
func Evolve(a Allowance, event events.Event) Allowance {
	switch e := event.(type) {
	case Used:
		a.Used = value.Add(a.Used, e.Quantity)
	case Restored:
		a.Used -= e.Quantity
	}
	return a
}
