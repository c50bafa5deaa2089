package broker

import (
	"example.com/till/aggregates/events"
	"example.com/till/eventstore"
)

// Published holds, by source, a zero value of each event that goes to a broker.
// Those are the events that cross services, of which none carries a personal detail.
var Published = map[string][]eventstore.Event{
	"orders": {
		events.OrderSubmitted{},
		events.PaymentRequested{},
		events.ShipmentRequested{},
		events.CancellationRequested{},
		events.OrderCompleted{},
		events.OrderFailed{},
		events.ReleaseRequested{},
		events.RefundRequested{},
	},
	"inventory": {events.StockReserved{}, events.StockReservationFailed{}, events.StockReleased{}},
	"wallet": {
		events.PaymentProcessed{},
		events.PaymentFailed{},
		events.PaymentRefunded{},
		events.PaymentVoided{},
		events.GoodsReturned{},
		events.HoldingSold{},
	},
	"shipping": {events.ShipmentDispatched{}, events.ShipmentFailed{}, events.ShipmentCancelled{}},
}
