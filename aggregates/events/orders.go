package events

import (
	"time"

	"example.com/till/aggregates/value"
)

// OrderSubmitted starts an order and asks inventory for its lines.
type OrderSubmitted struct {
	Order    string        `json:"order_id"`
	Customer string        `json:"customer_id"`
	Lines    []Line        `json:"lines"`
	Total    value.Amount  `json:"total"`
	MaxTotal *value.Amount `json:"max_total,omitzero"`
	PlacedAt time.Time     `json:"placed_at"`
	// Request is the id of the request that placed it, under which its whole way is logged.
	Request  string    `json:"request_id,omitzero"`
	Deadline time.Time `json:"deadline"`
}

// PaymentRequested asks the wallet to charge an order whose stock is reserved.
type PaymentRequested struct {
	Order    string       `json:"order_id"`
	Customer string       `json:"customer_id"`
	Amount   value.Amount `json:"amount"`
	Deadline time.Time    `json:"deadline"`
}

// ShipmentRequested asks shipping to send a paid order.
type ShipmentRequested struct {
	Order    string `json:"order_id"`
	Customer string `json:"customer_id"`
	// Parcel is the manual lines. Without any, the order is dispatched at once.
	Parcel   []Line    `json:"parcel,omitempty"`
	Deadline time.Time `json:"deadline"`
}

// CancellationRequested asks shipping to call off a shipment, if it still can.
type CancellationRequested struct {
	Order    string  `json:"order_id"`
	Customer string  `json:"customer_id"`
	Reason   Failure `json:"reason"`
}

// OrderCompleted makes the sale final: stock is taken, money earned and an invoice issued.
type OrderCompleted struct {
	Order          string       `json:"order_id"`
	Customer       string       `json:"customer_id"`
	Lines          []Line       `json:"lines"`
	Total          value.Amount `json:"total"`
	TrackingNumber string       `json:"tracking_number"`
}

// OrderFailed ends an order, and asks inventory and the wallet to give back what they took.
type OrderFailed struct {
	Order    string  `json:"order_id"`
	Customer string  `json:"customer_id"`
	Reason   Failure `json:"reason"`
	SKU      string  `json:"sku,omitzero"` // the product to blame, if one is
	Lines    []Line  `json:"lines"`
}

// ReleaseRequested asks again for a failed order's stock, which was reported reserved late.
type ReleaseRequested struct {
	Order    string `json:"order_id"`
	Customer string `json:"customer_id"`
	Lines    []Line `json:"lines"`
}

// RefundRequested asks again for a failed order's money, which was reported charged late.
type RefundRequested struct {
	Order    string `json:"order_id"`
	Customer string `json:"customer_id"`
}

func (OrderSubmitted) EventType() string        { return "OrderSubmitted" }
func (PaymentRequested) EventType() string      { return "PaymentRequested" }
func (ShipmentRequested) EventType() string     { return "ShipmentRequested" }
func (CancellationRequested) EventType() string { return "CancellationRequested" }
func (OrderCompleted) EventType() string        { return "OrderCompleted" }
func (OrderFailed) EventType() string           { return "OrderFailed" }
func (ReleaseRequested) EventType() string      { return "ReleaseRequested" }
func (RefundRequested) EventType() string       { return "RefundRequested" }
