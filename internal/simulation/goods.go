package simulation

import (
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/reservation"
	"example.com/till/aggregates/shipment"
	"example.com/till/aggregates/stock"
	"example.com/till/aggregates/value"
)

func (b *books) enterOrder(event events.Event) {
	switch e := event.(type) {
	case events.OrderSubmitted:
		b.open(e)
	case events.PaymentRequested:
		t := b.ongoing(e.Order)
		b.once(&t.paymentAsked, "payment is requested once")
		b.require(t.reserved && t.total <= terms.Limit, "payment is requested only for a reserved order within the limit")
	case events.ShipmentRequested:
		t := b.ongoing(e.Order)
		b.once(&t.shipmentAsked, "shipment is requested once")
		b.require(t.charged, "only a paid order is sent")
	case events.CancellationRequested:
		b.once(&b.ongoing(e.Order).cancelAsked, "cancellation is requested once")
	case events.OrderCompleted:
		t := b.ongoing(e.Order)
		t.ended, t.completed = true, true
		b.require(t.dispatched, "only a dispatched order completes")
		b.count(t.cancelAsked, dispatchWon)
	case events.OrderFailed:
		t := b.ongoing(e.Order)
		t.ended, t.failure = true, e.Reason
		b.reached["failed: "+string(e.Reason)]++
	case order.DispatchedAfterFailure:
		b.once(&b.trail(e.Order).incident, "an incident is recorded once")
	}
}

func (b *books) open(e events.OrderSubmitted) {
	t := trail{id: e.Order, customer: customerAt(e.Customer)}
	for _, line := range e.Lines {
		p := productAt(line.SKU)
		t.bought[p] = line.Quantity
		t.total += value.Amount((int64(catalog[p].Price)*int64(line.Quantity) + 999_999) / 1_000_000)
	}
	equal(b, e.Total, t.total, "an order costs its lines, each rounded up")
	b.trails = append(b.trails, t)
}

func (b *books) ongoing(id string) *trail {
	t := b.trail(id)
	b.require(!t.ended, "an order that has ended never revives")
	return t
}

func (b *books) enterStock(event events.Event) {
	switch e := event.(type) {
	case stock.Received:
		b.supply(e.SKU, e.Quantity)
	case stock.WrittenOff:
		b.supply(e.SKU, -e.Quantity)
	case stock.Restocked:
		b.free[productAt(e.SKU)] += e.Quantity
	case events.StockReserved:
		t := b.trail(e.Order)
		b.require(!t.calledOff[atInventory], "a request that its release has overtaken takes no stock")
		b.once(&t.stockAnswered, "a request for stock is answered once")
		t.reserved = true
		b.claim(t, 1)
	case events.StockReservationFailed:
		b.once(&b.trail(e.Order).stockAnswered, "a request for stock is answered once")
	case events.StockReleased:
		t := b.trail(e.Order)
		if b.once(&t.released, "stock is released once"); t.reserved {
			b.claim(t, -1)
		}
	case reservation.StockCommitted:
		b.once(&b.trail(e.Order).committed, "stock is taken once")
	case reservation.StockReturned:
		b.takeBack(e)
	}
}

func (b *books) supply(sku string, quantity value.Quantity) {
	b.supplied[productAt(sku)] += quantity
	b.free[productAt(sku)] += quantity
}

func (b *books) claim(t *trail, sign value.Quantity) {
	for p, quantity := range t.bought {
		b.free[p] -= sign * quantity
		b.accounts[t.customer].claimed[p] += sign * quantity
	}
}

func (b *books) takeBack(e reservation.StockReturned) {
	t := b.trail(e.Order)
	for _, item := range e.Items {
		p := productAt(item.SKU)
		t.takenBack[p] += item.Quantity
		b.accounts[t.customer].claimed[p] -= item.Quantity
		b.require(t.takenBack[p] <= t.returned[p], "inventory takes back only what was returned")
		if e.Restock {
			b.free[p] += item.Quantity
		}
	}
}

func (b *books) enterShipment(event events.Event) {
	const decidedOnce = "a shipment is dispatched, failed or cancelled once"
	switch e := event.(type) {
	case shipment.Queued:
		b.once(&b.sendable(e.Order).queued, "a parcel is queued once")
	case events.ShipmentDispatched:
		t := b.sendable(e.Order)
		b.once(&t.decided, decidedOnce)
		t.dispatched = true
	case events.ShipmentFailed:
		b.once(&b.trail(e.Order).decided, decidedOnce)
	case events.ShipmentCancelled:
		b.once(&b.trail(e.Order).decided, decidedOnce)
	}
}

func (b *books) sendable(id string) *trail {
	t := b.trail(id)
	b.require(!t.calledOff[atShipping], "nothing is sent once shipping has heard its cancellation")
	return t
}
