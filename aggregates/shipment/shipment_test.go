package shipment_test

import (
	"testing"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/shipment"
	"example.com/till/internal/spec"
)

type rule = spec.Rule[shipment.Shipment]

var (
	mug = events.Line{SKU: "MUG", Quantity: 1, Manual: true}

	queued     = shipment.Queued{Order: "o1", Customer: "c1", Parcel: []events.Line{mug}}
	sentAtOnce = events.ShipmentDispatched{Order: "o1", Customer: "c1", TrackingNumber: "TILL-o1"}
	dispatched = events.ShipmentDispatched{Order: "o1", Customer: "c1", TrackingNumber: "T1", Manual: true}
	failed     = events.ShipmentFailed{Order: "o1", Customer: "c1"}
	cancelled  = events.ShipmentCancelled{Order: "o1", Customer: "c1"}

	fail rule = shipment.Shipment.Fail
)

func request(parcel ...events.Line) rule {
	return func(s shipment.Shipment) ([]events.Event, error) {
		return s.Request(events.ShipmentRequested{Order: "o1", Customer: "c1", Parcel: parcel}), nil
	}
}

func dispatch(trackingNumber string) rule {
	return func(s shipment.Shipment) ([]events.Event, error) { return s.Dispatch(trackingNumber) }
}

func cancel(s shipment.Shipment) ([]events.Event, error) { return s.Cancel("o1", "c1"), nil }

func TestOnlyAParcelWaitsForTheWarehouse(t *testing.T) {
	given := spec.For(t, shipment.Events, shipment.Evolve)
	given().When(request()).Then(sentAtOnce)
	given().When(request(mug)).Then(queued)
	given(sentAtOnce).When(request()).ThenNothing()
	given(queued).When(request(mug)).ThenNothing()
	given(queued, failed).When(request(mug)).ThenNothing()
}

func TestTheWarehouseDispatchesOnce(t *testing.T) {
	given := spec.For(t, shipment.Events, shipment.Evolve)
	given().When(dispatch("T1")).ThenRefused(refusal.NotFound, "")
	given(queued).When(dispatch("T1")).Then(dispatched)
	given(queued).When(dispatch("")).ThenRefused(refusal.Invalid, "tracking_number")
	given(queued, dispatched).When(dispatch("T1")).ThenNothing()
	given(queued, dispatched).When(dispatch("T2")).ThenRefused(refusal.AlreadyDecided, "")
	given(queued, failed).When(dispatch("T1")).ThenRefused(refusal.AlreadyDecided, "")
	given(queued, cancelled).When(dispatch("T1")).ThenRefused(refusal.AlreadyDecided, "")
}

func TestTheWarehouseFailsOnce(t *testing.T) {
	given := spec.For(t, shipment.Events, shipment.Evolve)
	given().When(fail).ThenRefused(refusal.NotFound, "")
	given(queued).When(fail).Then(failed)
	given(queued, failed).When(fail).ThenNothing()
	given(queued, dispatched).When(fail).ThenRefused(refusal.AlreadyDecided, "")
	given(queued, cancelled).When(fail).ThenRefused(refusal.AlreadyDecided, "")
}

func TestOnlyAnUndecidedShipmentIsCancelled(t *testing.T) {
	given := spec.For(t, shipment.Events, shipment.Evolve)
	given(queued).When(cancel).Then(cancelled)
	given(queued, cancelled).When(cancel).ThenNothing()
	given(queued, dispatched).When(cancel).ThenNothing()
	given(queued, failed).When(cancel).ThenNothing()
}

func TestACancellationThatOvertakesTheRequestTurnsItAway(t *testing.T) {
	given := spec.For(t, shipment.Events, shipment.Evolve)
	given().When(cancel).Then(cancelled)
	given(cancelled).When(request()).ThenNothing()
	given(cancelled).When(request(mug)).ThenNothing()
	given(cancelled).When(dispatch("T1")).ThenRefused(refusal.AlreadyDecided, "")
}

func TestAnInstantTrackingNumberNamesItsOrder(t *testing.T) {
	if order, ok := shipment.OrderOf(sentAtOnce.TrackingNumber); !ok || order != "o1" {
		t.Errorf("got %q, %v, want o1", order, ok)
	}
	if order, ok := shipment.OrderOf(dispatched.TrackingNumber); ok {
		t.Errorf("a carrier's number names the order %q", order)
	}
}
