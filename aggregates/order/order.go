// Package order is the order, which is also the saga that carries it across services.
// An order ends completed or failed, once, and a failed one never revives.
package order

import (
	"slices"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
)

// A Status is a state of the saga. It is empty before the order is placed.
type Status string

// The statuses.
const (
	Submitted     Status = "submitted"
	StockReserved Status = "stock_reserved"
	Shipping      Status = "shipping"
	Cancelling    Status = "cancelling"
	Completed     Status = "completed"
	Failed        Status = "failed"
)

// An Order is the state of one order's stream.
type Order struct {
	ID       string        `json:"id"`
	Customer string        `json:"customer_id"`
	Status   Status        `json:"status"`
	Lines    []events.Line `json:"lines"`
	Total    value.Amount  `json:"total"`
	MaxTotal *value.Amount `json:"max_total,omitzero"`
	PlacedAt time.Time     `json:"placed_at"`
	Deadline time.Time     `json:"deadline,omitzero"`
	Request  string        `json:"request_id,omitzero"`

	// Reason is why the order failed or is being cancelled, and SKU the product to blame.
	Reason         events.Failure `json:"reason,omitzero"`
	SKU            string         `json:"sku,omitzero"`
	TrackingNumber string         `json:"tracking_number,omitzero"`

	// What the other services have reported.
	Reserved  bool `json:"reserved"`
	Paid      bool `json:"paid"`
	StockBack bool `json:"stock_back"`
	MoneyBack bool `json:"money_back"`

	// Incident is set from a dispatch after failure until an operator has acknowledged it.
	Incident bool `json:"incident,omitzero"`

	Returns Returns `json:"returns,omitzero"`
}

// Exists reports whether the order has been placed.
func (o Order) Exists() bool { return o.Status != "" }

// Ended reports whether the order has completed or failed.
func (o Order) Ended() bool { return o.Status == Completed || o.Status == Failed }

// Settled reports whether the order has completed, or has failed and holds nothing.
func (o Order) Settled() bool { return o.Status == Completed || o.StockBack && o.MoneyBack }

// Parcel returns the lines that a warehouse must send, or nil.
func (o Order) Parcel() []events.Line {
	if !slices.ContainsFunc(o.Lines, func(line events.Line) bool { return line.Manual }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.Lines), func(line events.Line) bool { return !line.Manual })
}

// ReleaseConfirmed records inventory's answer to the failure.
type ReleaseConfirmed struct {
	Order   string `json:"order_id"`
	Settled bool   `json:"settled"`
}

// RefundConfirmed records the wallet's answer to the failure.
type RefundConfirmed struct {
	Order   string `json:"order_id"`
	Settled bool   `json:"settled"`
}

// DispatchedAfterFailure is an incident: the goods left before a forced failure reached shipping.
type DispatchedAfterFailure struct {
	Order          string `json:"order_id"`
	TrackingNumber string `json:"tracking_number"`
}

// IncidentAcknowledged says that an operator has dealt with the incident.
type IncidentAcknowledged struct {
	Order string `json:"order_id"`
}

func (IncidentAcknowledged) EventType() string   { return "IncidentAcknowledged" }
func (ReleaseConfirmed) EventType() string       { return "ReleaseConfirmed" }
func (RefundConfirmed) EventType() string        { return "RefundConfirmed" }
func (DispatchedAfterFailure) EventType() string { return "DispatchedAfterFailure" }

// Events are those of an order's stream.
var Events = []events.Event{
	events.OrderSubmitted{},
	events.PaymentRequested{},
	events.ShipmentRequested{},
	events.OrderCompleted{},
	events.CancellationRequested{},
	events.OrderFailed{},
	events.ReleaseRequested{},
	events.RefundRequested{},
	ReleaseConfirmed{},
	RefundConfirmed{},
	DispatchedAfterFailure{},
	IncidentAcknowledged{},
	Returned{},
}

// Evolve returns the order after the event.
func Evolve(o Order, event events.Event) Order {
	switch e := event.(type) {
	case events.OrderSubmitted:
		o.ID, o.Customer, o.Lines, o.Total, o.MaxTotal = e.Order, e.Customer, e.Lines, e.Total, e.MaxTotal
		o.Status, o.PlacedAt, o.Deadline, o.Request = Submitted, e.PlacedAt, e.Deadline, e.Request
	case events.PaymentRequested:
		o.Status, o.Deadline, o.Reserved = StockReserved, e.Deadline, true
	case events.ShipmentRequested:
		o.Status, o.Deadline, o.Paid = Shipping, e.Deadline, true
	case events.CancellationRequested:
		o.Status, o.Deadline, o.Reason = Cancelling, time.Time{}, e.Reason
	case events.OrderCompleted:
		o.Status, o.Deadline, o.Reason, o.TrackingNumber = Completed, time.Time{}, "", e.TrackingNumber
	case events.OrderFailed:
		o.Status, o.Deadline, o.Reason, o.SKU = Failed, time.Time{}, e.Reason, e.SKU
		o.Reserved = o.Reserved || e.Reason == events.LimitExceeded
	case events.ReleaseRequested:
		o.Reserved = true
	case events.RefundRequested:
		o.Paid = true
	case ReleaseConfirmed:
		o.StockBack = true
	case RefundConfirmed:
		o.MoneyBack = true
	case DispatchedAfterFailure:
		o.TrackingNumber, o.Incident = e.TrackingNumber, true
	case IncidentAcknowledged:
		o.Incident = false
	case Returned:
		o.Returns = o.Returns.with(e)
	}
	return o
}
