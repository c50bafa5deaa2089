package order_test

import (
	"testing"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/refusal"
	"example.com/till/internal/spec"
)

var acknowledge rule = order.Order.Acknowledge

func TestAnIncidentIsAcknowledgedOnce(t *testing.T) {
	acknowledged := order.IncidentAcknowledged{Order: "o1"}
	shipped := spec.For(t, order.Events, order.Evolve)(submitted, askedToPay, askedToShip, failed(events.Forced), incident)
	shipped.When(acknowledge).Then(acknowledged)
	shipped.And(stockBack, moneyBack).When(acknowledge).Then(acknowledged)
	shipped.And(acknowledged).When(acknowledge).ThenNothing()
	shipped.And(acknowledged).When(hear(dispatched)).ThenNothing()
}

func TestOnlyAnIncidentCanBeAcknowledged(t *testing.T) {
	given := spec.For(t, order.Events, order.Evolve)
	shipping := given(submitted, askedToPay, askedToShip)
	given().When(acknowledge).ThenRefused(refusal.NoIncident, "")
	shipping.When(acknowledge).ThenRefused(refusal.NoIncident, "")
	shipping.And(completed).When(acknowledge).ThenRefused(refusal.NoIncident, "")
	shipping.And(failed(events.Forced)).When(acknowledge).ThenRefused(refusal.NoIncident, "")
}
