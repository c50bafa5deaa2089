// Package shipment decides, once, whether an order's goods leave or not.
package shipment

import (
	"strings"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
)

// A Status is what became of the shipment. It is empty before anything was asked.
type Status string

// The statuses.
const (
	Pending    Status = "pending"
	Dispatched Status = "dispatched"
	Failed     Status = "failed"
	Cancelled  Status = "cancelled"
)

// A Shipment is the state of one order's stream in shipping.
type Shipment struct {
	Order          string `json:"order_id"`
	Customer       string `json:"customer_id"`
	Status         Status `json:"status"`
	TrackingNumber string `json:"tracking_number,omitzero"`
}

// Queued says that the shipment waits for the warehouse.
type Queued struct {
	Order    string        `json:"order_id"`
	Customer string        `json:"customer_id"`
	Parcel   []events.Line `json:"parcel"`
}

func (Queued) EventType() string { return "ShipmentQueued" }

// Events are those of a shipment's stream.
var Events = []events.Event{events.ShipmentDispatched{}, Queued{}, events.ShipmentFailed{}, events.ShipmentCancelled{}}

// Evolve returns the shipment after the event.
func Evolve(s Shipment, event events.Event) Shipment {
	switch e := event.(type) {
	case Queued:
		return Shipment{Order: e.Order, Customer: e.Customer, Status: Pending}
	case events.ShipmentDispatched:
		return Shipment{Order: e.Order, Customer: e.Customer, Status: Dispatched, TrackingNumber: e.TrackingNumber}
	case events.ShipmentFailed:
		return Shipment{Order: e.Order, Customer: e.Customer, Status: Failed}
	case events.ShipmentCancelled:
		return Shipment{Order: e.Order, Customer: e.Customer, Status: Cancelled}
	}
	return s
}

// Decided reports whether the goods have left or never will.
func (s Shipment) Decided() bool { return s.Status != "" && s.Status != Pending }

// An instant shipment's tracking number holds its order's id, so it needs no index.
const instantPrefix = "TILL-"

// OrderOf returns the order that an instant shipment's tracking number names.
func OrderOf(trackingNumber string) (order string, ok bool) {
	return strings.CutPrefix(trackingNumber, instantPrefix)
}

// Request queues a parcel for the warehouse, and dispatches anything else at once.
// A request that its own cancellation has overtaken has had its answer.
func (s Shipment) Request(request events.ShipmentRequested) []events.Event {
	switch {
	case s.Status != "":
		return nil
	case len(request.Parcel) > 0:
		return events.One(Queued{Order: request.Order, Customer: request.Customer, Parcel: request.Parcel})
	}
	return events.One(events.ShipmentDispatched{Order: request.Order, Customer: request.Customer, TrackingNumber: instantPrefix + request.Order})
}

// Cancel stops a shipment that is undecided, even one that has not been requested yet.
func (s Shipment) Cancel(order, customer string) []events.Event {
	if s.Decided() {
		return nil
	}
	return events.One(events.ShipmentCancelled{Order: order, Customer: customer})
}

// Dispatch lets the warehouse hand the parcel over. Saying so again changes nothing.
func (s Shipment) Dispatch(trackingNumber string) ([]events.Event, error) {
	if trackingNumber == "" {
		return nil, refusal.OfField(refusal.Invalid, "tracking_number", "must not be empty")
	}
	if s.Status == Dispatched && s.TrackingNumber == trackingNumber {
		return nil, nil
	}
	return s.decide(events.ShipmentDispatched{Order: s.Order, Customer: s.Customer, TrackingNumber: trackingNumber, Manual: true})
}

// Fail records that the warehouse cannot send the parcel. Saying so again changes nothing.
func (s Shipment) Fail() ([]events.Event, error) {
	if s.Status == Failed {
		return nil, nil
	}
	return s.decide(events.ShipmentFailed{Order: s.Order, Customer: s.Customer})
}

func (s Shipment) decide(outcome events.Event) ([]events.Event, error) {
	switch s.Status {
	case Pending:
		return events.One(outcome), nil
	case Dispatched:
		return nil, refusal.New(refusal.AlreadyDecided, "the shipment was dispatched as %s", s.TrackingNumber)
	case Failed, Cancelled:
		return nil, refusal.New(refusal.AlreadyDecided, "the shipment is %s; do not hand the parcel over", s.Status)
	}
	return nil, refusal.New(refusal.NotFound, "no shipment has been requested for this order")
}
