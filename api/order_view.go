package api

import (
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/value"
	"example.com/till/services/orders"
)

type orderView struct {
	ID             string       `json:"id"`
	Customer       string       `json:"customer_id"`
	Status         order.Status `json:"status" enum:"submitted,stock_reserved,shipping,cancelling,completed,failed"`
	Settled        bool         `json:"settled" doc:"Completed, or failed with its stock and money back"`
	Lines          []lineView   `json:"lines"`
	Total          value.Amount `json:"total"`
	Returned       value.Amount `json:"returned" doc:"Refunded by returns"`
	Failure        *failureView `json:"failure"`
	TrackingNumber *string      `json:"tracking_number"`
	Reference      string       `json:"reference,omitzero"`
	ShipTo         object       `json:"ship_to,omitzero"`
	PlacedAt       time.Time    `json:"placed_at"`
}

type lineView struct {
	SKU       string         `json:"sku"`
	Name      string         `json:"name"`
	Quantity  value.Quantity `json:"quantity"`
	UnitPrice value.Price    `json:"unit_price"`
	ListPrice *value.Price   `json:"list_price,omitzero"`
	Total     value.Amount   `json:"total"`
	Returned  value.Quantity `json:"returned_quantity,omitzero" doc:"In an order, the units that have gone back"`
}

type failureView struct {
	_       struct{}       `nullable:"true"`
	Code    events.Failure `json:"code" enum:"out_of_stock,insufficient_funds,limit_exceeded,shipment_failed,purchase_limit,timed_out,cancelled,forced"`
	Message string         `json:"message"`
	SKU     string         `json:"sku,omitzero"`
	Reason  string         `json:"reason,omitzero" doc:"The operator's, for a forced failure"`
}

func (o orderView) lineCount() int { return len(o.Lines) }

func showOrder(o orders.Order) orderView {
	view := orderView{
		ID: o.ID, Customer: o.Customer, Status: o.Status, Settled: o.Settled(), Lines: showLines(o.Lines), Total: o.Total,
		TrackingNumber: orNull(o.TrackingNumber), Reference: o.Reference, ShipTo: objectOf(o.ShipTo), PlacedAt: o.PlacedAt,
		Returned: o.Returns.Amount,
	}
	for i, line := range o.Lines {
		view.Lines[i].Returned = o.Returns.Units[line.SKU]
	}
	if o.Status == order.Failed {
		view.Failure = &failureView{Code: o.Reason, Message: explain(o.Reason, o.SKU), SKU: o.SKU, Reason: o.ForcedBecause}
	}
	return view
}

func objectOf(stored string) object {
	if stored == "" {
		return nil
	}
	return object(stored)
}

func showLines(lines []events.Line) []lineView {
	views := make([]lineView, len(lines))
	for i, l := range lines {
		views[i] = lineView{SKU: l.SKU, Name: l.Name, Quantity: l.Quantity, UnitPrice: l.UnitPrice, ListPrice: l.ListPrice, Total: l.Total}
	}
	return views
}

func explain(failure events.Failure, sku string) string {
	switch failure {
	case events.OutOfStock:
		return "there is not enough of " + sku + " in stock"
	case events.PurchaseLimit:
		return "the order would exceed what one customer may buy of " + sku
	case events.LimitExceeded:
		return "the total is above the shop's limit for one order"
	case events.InsufficientFunds:
		return "the wallet does not hold the order's total"
	case events.Undeliverable:
		return "the warehouse could not send the order"
	case events.TimedOut:
		return "the order was not finished in time"
	case events.Cancelled:
		return "the order was cancelled"
	case events.Forced:
		return "an operator failed the order"
	}
	return string(failure)
}
