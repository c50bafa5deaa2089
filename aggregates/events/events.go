// Package events holds the events that cross services. Each carries every id that its
// consumers need to name their streams, and none carries a personal detail.
// A stored type name or field never changes its meaning.
package events

import "example.com/till/aggregates/value"

// An Event is something that happened. Its type name is stored.
type Event = interface{ EventType() string }

// One returns the outcome of a decision that has a single event.
func One(event Event) []Event { return []Event{event} }

// A Wanted is a line as the buyer asked for it.
type Wanted struct {
	SKU       string
	Quantity  value.Quantity
	UnitPrice *value.Price // in place of the catalog's
}

// A Line is a product in an order, on the catalog's terms as they were when it was placed.
type Line struct {
	SKU       string         `json:"sku"`
	Name      string         `json:"name"`
	Quantity  value.Quantity `json:"quantity"`
	UnitPrice value.Price    `json:"unit_price"`
	// ListPrice is set only if the line was given a price of its own.
	ListPrice *value.Price `json:"list_price,omitzero"`
	Total     value.Amount `json:"total"`
	// Step is what the quantity, and any return, is a multiple of. It is left out if it is 1.
	Step           value.Quantity `json:"step,omitzero"`
	Manual         bool           `json:"manual,omitzero"`
	Untracked      bool           `json:"untracked,omitzero"`
	MaxPerCustomer value.Quantity `json:"max_per_customer,omitzero"`
}

// OwnPrice returns the price that the line was given in place of the catalog's, or nil.
func (l Line) OwnPrice() *value.Price {
	if l.ListPrice == nil {
		return nil
	}
	return &l.UnitPrice
}

// A Failure is why an order did not complete.
type Failure string

// The failures.
const (
	OutOfStock        Failure = "out_of_stock"
	PurchaseLimit     Failure = "purchase_limit"
	LimitExceeded     Failure = "limit_exceeded"
	InsufficientFunds Failure = "insufficient_funds"
	Undeliverable     Failure = "shipment_failed"
	TimedOut          Failure = "timed_out"
	Cancelled         Failure = "cancelled"
	Forced            Failure = "forced"
)

// Failures are all of them.
var Failures = []Failure{OutOfStock, PurchaseLimit, LimitExceeded, InsufficientFunds, Undeliverable, TimedOut, Cancelled, Forced}
