// Package reservation is one order's claim on stock: all of its lines or none,
// decided once, and then either released or taken for good.
package reservation

import (
	"fmt"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
)

// A Status is what became of the claim. It is empty before anything was asked.
type Status string

// The statuses.
const (
	Held      Status = "held"
	Refused   Status = "refused"
	Released  Status = "released"
	Committed Status = "committed"
)

// A Reservation is the state of one order's stream in inventory.
type Reservation struct {
	Status   Status        `json:"status"`
	Items    []events.Item `json:"items"`
	Answered bool          `json:"answered"` // the request for stock has had its yes or no
	Returns  value.Tally   `json:"returns,omitzero"`
}

// StockCommitted says that the held stock has left for good.
type StockCommitted struct {
	Order string        `json:"order_id"`
	Items []events.Item `json:"items"`
}

// StockReturned says that items have come back. They count against no allowance any more.
type StockReturned struct {
	Order    string        `json:"order_id"`
	Sequence int           `json:"sequence"`
	Items    []events.Item `json:"items"`
	Restock  bool          `json:"restock"` // those that are tracked can be sold again
}

func (StockCommitted) EventType() string { return "StockCommitted" }
func (StockReturned) EventType() string  { return "StockReturned" }

// Events are those of a reservation's stream.
var Events = []events.Event{events.StockReserved{}, StockCommitted{}, events.StockReservationFailed{}, events.StockReleased{}, StockReturned{}}

// Evolve returns the reservation after the event.
func Evolve(r Reservation, event events.Event) Reservation {
	switch e := event.(type) {
	case events.StockReserved:
		r.Status, r.Items, r.Answered = Held, e.Items, true
	case events.StockReservationFailed:
		if r.Answered = true; r.Status != Released {
			r.Status = Refused
		}
	case events.StockReleased:
		r.Status = Released
	case StockCommitted:
		r.Status = Committed
	case StockReturned:
		r.Returns = r.Returns.With(e.Sequence)
	}
	return r
}

// A Supply is what inventory has for one line.
type Supply struct {
	Available value.Quantity // in stock and not reserved
	Bought    value.Quantity // by this customer, while the product was limited
}

// Reserve holds all lines, which have distinct SKUs, or none. It answers once:
// a request that its own release has overtaken is refused, and a refusal is final.
func (r Reservation) Reserve(order string, lines []events.Line, supplies []Supply) []events.Event {
	if r.Answered {
		return nil
	}
	if r.Status == Released {
		return events.One(events.StockReservationFailed{Order: order, Reason: events.Cancelled})
	}
	items := make([]events.Item, len(lines))
	for i, line := range lines {
		limited := line.MaxPerCustomer > 0
		switch {
		case limited && supplies[i].Bought+line.Quantity > line.MaxPerCustomer:
			return events.One(events.StockReservationFailed{Order: order, Reason: events.PurchaseLimit, SKU: line.SKU})
		case !line.Untracked && line.Quantity > supplies[i].Available:
			return events.One(events.StockReservationFailed{Order: order, Reason: events.OutOfStock, SKU: line.SKU})
		}
		items[i] = events.Item{SKU: line.SKU, Quantity: line.Quantity, Untracked: line.Untracked, Limited: limited}
	}
	return events.One(events.StockReserved{Order: order, Items: items})
}

// Release gives back what is held. With nothing held it still leaves a record,
// which answers the order and turns away a request that arrives late.
func (r Reservation) Release(order string) []events.Event {
	if r.Status == Released || r.Status == Committed {
		return nil
	}
	return events.One(events.StockReleased{Order: order, Items: r.Items})
}

// Commit takes the held stock for good.
func (r Reservation) Commit(order string) []events.Event {
	if r.Status != Held {
		return nil
	}
	return events.One(StockCommitted{Order: order, Items: r.Items})
}

// Return takes back a return's lines, once and on the terms on which they were reserved.
// A return proves that the order has completed, so one that overtakes that news commits the stock first.
func (r Reservation) Return(e events.GoodsReturned) ([]events.Event, error) {
	if r.Status != Held && r.Status != Committed {
		return nil, fmt.Errorf("goods of order %s were returned, but it took no stock", e.Order)
	}
	if r.Returns.Has(e.Sequence) {
		return nil, nil
	}
	reserved := make(map[string]events.Item, len(r.Items))
	for _, item := range r.Items {
		reserved[item.SKU] = item
	}
	items := make([]events.Item, len(e.Lines))
	for i, line := range e.Lines {
		items[i] = reserved[line.SKU]
		items[i].Quantity = line.Quantity
	}
	return append(r.Commit(e.Order), StockReturned{Order: e.Order, Sequence: e.Sequence, Items: items, Restock: e.Restock}), nil
}
