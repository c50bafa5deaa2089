package masstransit

import (
	"slices"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/internal/broker/wire"
)

// A mapping says which messages one type of stored event becomes.
type mapping struct {
	carrier string       // the message that holds the whole event, and that Till reads it from
	status  order.Status // what an UpdateOrderStatusEvent announces beside it, if anything
}

var mappings = map[string]mapping{
	"OrderSubmitted":         {"OrderSubmittedEvent", order.Submitted},
	"PaymentRequested":       {"PaymentRequestedEvent", order.StockReserved},
	"ShipmentRequested":      {"ShipmentRequestedEvent", order.Shipping},
	"CancellationRequested":  {"ShipmentCancellationRequestedEvent", order.Cancelling},
	"OrderCompleted":         {"OrderCompletedEvent", order.Completed},
	"OrderFailed":            {"OrderFailedEvent", order.Failed},
	"ReleaseRequested":       {carrier: "OrderStockReleaseEvent"},
	"RefundRequested":        {carrier: "PaymentRefundRequestedEvent"},
	"StockReserved":          {carrier: "StockReservedEvent"},
	"StockReservationFailed": {carrier: "StockReservationFailedEvent"},
	"StockReleased":          {carrier: "StockReleasedEvent"},
	"PaymentProcessed":       {carrier: "PaymentProcessedEvent"},
	"PaymentFailed":          {carrier: "PaymentFailedEvent"},
	"PaymentRefunded":        {carrier: "PaymentRefundedEvent"},
	"PaymentVoided":          {carrier: "PaymentVoidedEvent"},
	"GoodsReturned":          {carrier: "GoodsReturnedEvent"},
	"HoldingSold":            {carrier: "HoldingSoldEvent"},
	"ShipmentDispatched":     {carrier: "ShipmentDispatchedEvent"},
	"ShipmentFailed":         {carrier: "ShipmentFailedEvent"},
	"ShipmentCancelled":      {carrier: "ShipmentCancelledEvent"},
}

// These two are for other systems only, and stand for no stored event.
const (
	statusType = "UpdateOrderStatusEvent"
	assetsType = "AssetsCreditedEvent"
)

type statusUpdate struct {
	Order    string       `json:"order_id"`
	Customer string       `json:"customer_id"`
	Status   order.Status `json:"status"`
	Reason   string       `json:"reason,omitzero"`
	Version  int64        `json:"version"` // of the order's stream, since updates can overtake each other
}

type assetsCredited struct {
	Order    string        `json:"order_id"`
	Customer string        `json:"customer_id"`
	Lines    []events.Line `json:"lines"`
}

// A part is one message's type and body.
type part struct {
	messageType string
	body        any
}

// parts returns the carrier, and then the messages that spell out what else the event means.
func parts(event events.Event, version int64) []part {
	all := append([]part{carry(event)}, implied(event)...)
	if status := mappings[event.EventType()].status; status != "" {
		update := statusUpdate{wire.Text(event, "Order"), wire.Text(event, "Customer"), status, wire.Text(event, "Reason"), version}
		all = append(all, part{statusType, update})
	}
	return all
}

func carry(event events.Event) part { return part{mappings[event.EventType()].carrier, event} }

// implied saves an outside service from knowing what an order's end asks of it.
func implied(event events.Event) []part {
	switch e := event.(type) {
	case events.OrderFailed:
		undo := []part{
			carry(events.ReleaseRequested{Order: e.Order, Customer: e.Customer, Lines: e.Lines}),
			carry(events.RefundRequested{Order: e.Order, Customer: e.Customer}),
		}
		if e.Reason == events.Forced {
			undo = append(undo, carry(events.CancellationRequested{Order: e.Order, Customer: e.Customer, Reason: e.Reason}))
		}
		return undo
	case events.OrderCompleted:
		if instant := slices.DeleteFunc(slices.Clone(e.Lines), func(l events.Line) bool { return l.Manual }); len(instant) > 0 {
			return []part{{assetsType, assetsCredited{e.Order, e.Customer, instant}}}
		}
	}
	return nil
}
