package events

import "example.com/till/aggregates/value"

// An Answer is what another service tells an order.
type Answer interface {
	Event
	OrderID() string
}

// An Item is what inventory holds for one line.
type Item struct {
	SKU       string         `json:"sku"`
	Quantity  value.Quantity `json:"quantity"`
	Untracked bool           `json:"untracked,omitzero"` // it took no stock
	Limited   bool           `json:"limited,omitzero"`   // it counts against the customer's allowance
}

// StockReserved says that every line of the order is held.
type StockReserved struct {
	Order string `json:"order_id"`
	Items []Item `json:"items"`
}

// StockReservationFailed says that no line is held, and none will be.
type StockReservationFailed struct {
	Order  string  `json:"order_id"`
	Reason Failure `json:"reason"`
	SKU    string  `json:"sku,omitzero"`
}

// StockReleased says that the order holds no stock, and never will again.
type StockReleased struct {
	Order string `json:"order_id"`
	Items []Item `json:"items,omitempty"` // what it held
}

// PaymentProcessed says that the order's amount is in escrow.
type PaymentProcessed struct {
	Order    string       `json:"order_id"`
	Customer string       `json:"customer_id"`
	Amount   value.Amount `json:"amount"`
}

// PaymentFailed says that the order was not charged, and never will be.
type PaymentFailed struct {
	Order  string  `json:"order_id"`
	Reason Failure `json:"reason"`
}

// PaymentRefunded says that the customer has the charge back.
type PaymentRefunded struct {
	Order    string       `json:"order_id"`
	Customer string       `json:"customer_id"`
	Amount   value.Amount `json:"amount"`
}

// PaymentVoided says that there was no charge to give back, and that none will be made.
type PaymentVoided struct {
	Order string `json:"order_id"`
}

// ShipmentDispatched says that the goods have left.
type ShipmentDispatched struct {
	Order          string `json:"order_id"`
	Customer       string `json:"customer_id"`
	TrackingNumber string `json:"tracking_number"`
	Manual         bool   `json:"manual,omitzero"`
}

// ShipmentFailed says that the warehouse cannot send the goods.
type ShipmentFailed struct {
	Order    string `json:"order_id"`
	Customer string `json:"customer_id"`
}

// ShipmentCancelled says that the goods have not left, and never will.
type ShipmentCancelled struct {
	Order    string `json:"order_id"`
	Customer string `json:"customer_id"`
}

func (StockReserved) EventType() string          { return "StockReserved" }
func (StockReservationFailed) EventType() string { return "StockReservationFailed" }
func (StockReleased) EventType() string          { return "StockReleased" }
func (PaymentProcessed) EventType() string       { return "PaymentProcessed" }
func (PaymentFailed) EventType() string          { return "PaymentFailed" }
func (PaymentRefunded) EventType() string        { return "PaymentRefunded" }
func (PaymentVoided) EventType() string          { return "PaymentVoided" }
func (ShipmentDispatched) EventType() string     { return "ShipmentDispatched" }
func (ShipmentFailed) EventType() string         { return "ShipmentFailed" }
func (ShipmentCancelled) EventType() string      { return "ShipmentCancelled" }

func (e StockReserved) OrderID() string          { return e.Order }
func (e StockReservationFailed) OrderID() string { return e.Order }
func (e StockReleased) OrderID() string          { return e.Order }
func (e PaymentProcessed) OrderID() string       { return e.Order }
func (e PaymentFailed) OrderID() string          { return e.Order }
func (e PaymentRefunded) OrderID() string        { return e.Order }
func (e PaymentVoided) OrderID() string          { return e.Order }
func (e ShipmentDispatched) OrderID() string     { return e.Order }
func (e ShipmentFailed) OrderID() string         { return e.Order }
func (e ShipmentCancelled) OrderID() string      { return e.Order }
