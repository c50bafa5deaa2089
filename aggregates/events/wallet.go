package events

import "example.com/till/aggregates/value"

// GoodsReturned says that the wallet has taken back part of a completed order, and refunded it.
type GoodsReturned struct {
	ID       string `json:"id"`
	Order    string `json:"order_id"`
	Customer string `json:"customer_id"`
	// Sequence counts the order's returns from 1. By it, each service's stream for the order hears a return once.
	Sequence int            `json:"sequence"`
	Lines    []ReturnedLine `json:"lines"`
	Amount   value.Amount   `json:"amount"`
	Restock  bool           `json:"restock"`
}

// A ReturnedLine is units of one product that went back, and what was refunded for them.
type ReturnedLine struct {
	SKU      string         `json:"sku"`
	Quantity value.Quantity `json:"quantity"`
	Total    value.Amount   `json:"total"`
	Manual   bool           `json:"manual,omitzero"`
}

// HoldingSold says that the shop has bought units back from a customer.
type HoldingSold struct {
	ID        string         `json:"id"`
	Customer  string         `json:"customer_id"`
	SKU       string         `json:"sku"`
	Quantity  value.Quantity `json:"quantity"`
	UnitPrice value.Price    `json:"unit_price"`
	Untracked bool           `json:"untracked,omitzero"`
	Proceeds  value.Amount   `json:"proceeds"`
	Held      value.Quantity `json:"held"`    // afterwards
	Balance   value.Amount   `json:"balance"` // afterwards
}

func (GoodsReturned) EventType() string { return "GoodsReturned" }
func (HoldingSold) EventType() string   { return "HoldingSold" }

func (e GoodsReturned) OrderID() string { return e.Order }
