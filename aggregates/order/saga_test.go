package order_test

import (
	"testing"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/internal/spec"
)

type rule = spec.Rule[order.Order]

var (
	terms = order.Terms{Limit: 50_00, Submitted: time.Minute, StockReserved: 2 * time.Minute, Shipping: 3 * time.Minute, ManualShipping: time.Hour}

	placedAt = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	heardAt  = placedAt.Add(10 * time.Second)

	gold  = events.Line{SKU: "AU", Name: "Gold", Quantity: 3 * value.Unit, UnitPrice: 10_0000, Total: 30_00}
	mug   = events.Line{SKU: "MUG", Name: "Mug", Quantity: value.Unit, UnitPrice: 20_0000, Total: 20_00, Manual: true}
	lines = []events.Line{gold}

	submitted     = submittedWith(30_00, gold)
	askedToPay    = events.PaymentRequested{Order: "o1", Customer: "c1", Amount: 30_00, Deadline: heardAt.Add(2 * time.Minute)}
	askedToShip   = events.ShipmentRequested{Order: "o1", Customer: "c1", Deadline: heardAt.Add(3 * time.Minute)}
	completed     = events.OrderCompleted{Order: "o1", Customer: "c1", Lines: lines, Total: 30_00, TrackingNumber: "T1"}
	askedForStock = events.ReleaseRequested{Order: "o1", Customer: "c1", Lines: lines}
	askedForMoney = events.RefundRequested{Order: "o1", Customer: "c1"}
	stockBack     = order.ReleaseConfirmed{Order: "o1"}
	moneyBack     = order.RefundConfirmed{Order: "o1"}
	incident      = order.DispatchedAfterFailure{Order: "o1", TrackingNumber: "T1"}

	reserved      = events.StockReserved{Order: "o1"}
	outOfStock    = events.StockReservationFailed{Order: "o1", Reason: events.OutOfStock, SKU: "AU"}
	released      = events.StockReleased{Order: "o1"}
	paid          = events.PaymentProcessed{Order: "o1", Customer: "c1", Amount: 30_00}
	declined      = events.PaymentFailed{Order: "o1", Reason: events.InsufficientFunds}
	refunded      = events.PaymentRefunded{Order: "o1", Customer: "c1", Amount: 30_00}
	voided        = events.PaymentVoided{Order: "o1"}
	dispatched    = events.ShipmentDispatched{Order: "o1", Customer: "c1", TrackingNumber: "T1"}
	undeliverable = events.ShipmentFailed{Order: "o1", Customer: "c1"}
	calledOff     = events.ShipmentCancelled{Order: "o1", Customer: "c1"}

	cancel, force rule = order.Order.Cancel, order.Order.Force
)

func submittedWith(total value.Amount, lines ...events.Line) events.OrderSubmitted {
	return events.OrderSubmitted{Order: "o1", Customer: "c1", Lines: lines, Total: total, PlacedAt: placedAt, Deadline: placedAt.Add(time.Minute)}
}

func failed(reason events.Failure) events.OrderFailed {
	return events.OrderFailed{Order: "o1", Customer: "c1", Reason: reason, Lines: lines}
}

func cancelling(reason events.Failure) events.CancellationRequested {
	return events.CancellationRequested{Order: "o1", Customer: "c1", Reason: reason}
}

func hear(answer events.Event) rule {
	return func(o order.Order) ([]events.Event, error) { return o.Hear(answer, terms, heardAt), nil }
}

func expire(now time.Time) rule {
	return func(o order.Order) ([]events.Event, error) { return o.Expire(now), nil }
}

func TestEachAnswerLeadsToTheNextStep(t *testing.T) {
	given := spec.For(t, order.Events, order.Evolve)
	given(submitted).When(hear(reserved)).Then(askedToPay)
	given(submitted, askedToPay).When(hear(paid)).Then(askedToShip)
	given(submitted, askedToPay, askedToShip).When(hear(dispatched)).Then(completed)
}

func TestAnOrderAboveTheLimitFailsBeforeItIsCharged(t *testing.T) {
	given := spec.For(t, order.Events, order.Evolve)
	atTheLimit := askedToPay
	atTheLimit.Amount = 50_00
	given(submittedWith(50_00, gold)).When(hear(reserved)).Then(atTheLimit)
	given(submittedWith(50_01, gold)).When(hear(reserved)).Then(failed(events.LimitExceeded))
}

func TestManualLinesMakeAParcelWithALongerDeadline(t *testing.T) {
	given := spec.For(t, order.Events, order.Evolve)
	parcel := events.ShipmentRequested{Order: "o1", Customer: "c1", Parcel: []events.Line{mug}, Deadline: heardAt.Add(time.Hour)}
	given(submittedWith(50_00, gold, mug), askedToPay).When(hear(paid)).Then(parcel)
}

func TestARefusalFailsTheOrder(t *testing.T) {
	given := spec.For(t, order.Events, order.Evolve)
	given(submitted).When(hear(outOfStock)).Then(events.OrderFailed{Order: "o1", Customer: "c1", Reason: events.OutOfStock, SKU: "AU", Lines: lines})
	given(submitted).When(hear(events.StockReservationFailed{Reason: events.PurchaseLimit})).Then(failed(events.PurchaseLimit))
	given(submitted, askedToPay).When(hear(declined)).Then(failed(events.InsufficientFunds))
	given(submitted, askedToPay, askedToShip).When(hear(undeliverable)).Then(failed(events.Undeliverable))
	given(submitted, askedToPay, askedToShip).When(hear(calledOff)).Then(failed(events.Cancelled))
}

func TestCancelling(t *testing.T) {
	given := spec.For(t, order.Events, order.Evolve)
	shipping := given(submitted, askedToPay, askedToShip)
	given().When(cancel).ThenNothing()
	given(submitted).When(cancel).Then(failed(events.Cancelled))
	given(submitted, askedToPay).When(cancel).Then(failed(events.Cancelled))
	given(submitted, failed(events.TimedOut)).When(cancel).ThenNothing()
	shipping.When(cancel).Then(cancelling(events.Cancelled))
	shipping.And(cancelling(events.TimedOut)).When(cancel).ThenNothing()
	shipping.And(completed).When(cancel).ThenRefused(refusal.AlreadyCompleted, "")
}

func TestShippingAloneDecidesBetweenDispatchAndCancel(t *testing.T) {
	shipping := spec.For(t, order.Events, order.Evolve)(submitted, askedToPay, askedToShip)
	shipping.And(cancelling(events.Cancelled)).When(hear(dispatched)).Then(completed)
	shipping.And(cancelling(events.Cancelled)).When(hear(undeliverable)).Then(failed(events.Undeliverable))
	shipping.And(cancelling(events.Cancelled)).When(hear(calledOff)).Then(failed(events.Cancelled))
	shipping.And(cancelling(events.TimedOut)).When(hear(calledOff)).Then(failed(events.TimedOut))
}

func TestTheFirstThreeStatesHaveDeadlines(t *testing.T) {
	given := spec.For(t, order.Events, order.Evolve)
	given(submitted).When(expire(submitted.Deadline.Add(-1))).ThenNothing()
	given(submitted).When(expire(submitted.Deadline)).Then(failed(events.TimedOut))
	given(submitted, askedToPay).When(expire(askedToPay.Deadline)).Then(failed(events.TimedOut))
	given(submitted, askedToPay, askedToShip).When(expire(askedToShip.Deadline)).Then(cancelling(events.TimedOut))
}

func TestNoOtherStateExpires(t *testing.T) {
	given, muchLater := spec.For(t, order.Events, order.Evolve), placedAt.AddDate(1, 0, 0)
	given().When(expire(muchLater)).ThenNothing()
	given(submitted, failed(events.Cancelled)).When(expire(muchLater)).ThenNothing()
	given(submitted, askedToPay, askedToShip, cancelling(events.TimedOut)).When(expire(muchLater)).ThenNothing()
	given(submitted, askedToPay, askedToShip, completed).When(expire(muchLater)).ThenNothing()
}

func TestAnAnswerThatGotThereFirstBeatsTheDeadline(t *testing.T) {
	given := spec.For(t, order.Events, order.Evolve)
	given(submitted, askedToPay).When(expire(submitted.Deadline)).ThenNothing()
	given(submitted, askedToPay, askedToShip).When(expire(askedToPay.Deadline)).ThenNothing()
}

func TestAnOperatorCanFailAnyOpenOrder(t *testing.T) {
	given := spec.For(t, order.Events, order.Evolve)
	shipping := given(submitted, askedToPay, askedToShip)
	given().When(force).ThenNothing()
	given(submitted).When(force).Then(failed(events.Forced))
	given(submitted, askedToPay).When(force).Then(failed(events.Forced))
	shipping.When(force).Then(failed(events.Forced))
	shipping.And(cancelling(events.Cancelled)).When(force).Then(failed(events.Forced))
	shipping.And(failed(events.Forced)).When(force).ThenNothing()
	shipping.And(completed).When(force).ThenRefused(refusal.AlreadyCompleted, "")
}

func TestADispatchThatBeatsAForcedFailureIsOneIncident(t *testing.T) {
	forced := spec.For(t, order.Events, order.Evolve)(submitted, askedToPay, askedToShip, failed(events.Forced))
	forced.When(hear(dispatched)).Then(incident)
	forced.And(incident).When(hear(dispatched)).ThenNothing()
}

func TestWhatIsReportedAfterFailureIsUndoneOnce(t *testing.T) {
	given, timedOut := spec.For(t, order.Events, order.Evolve), failed(events.TimedOut)
	given(submitted, timedOut).When(hear(reserved)).Then(askedForStock)
	given(submitted, timedOut, askedForStock).When(hear(reserved)).ThenNothing()
	given(submitted, failed(events.LimitExceeded)).When(hear(reserved)).ThenNothing()
	given(submitted, askedToPay, timedOut).When(hear(paid)).Then(askedForMoney)
	given(submitted, askedToPay, timedOut, askedForMoney).When(hear(paid)).ThenNothing()
}

func TestTheSecondAcknowledgementSettlesAFailedOrder(t *testing.T) {
	ended := spec.For(t, order.Events, order.Evolve)(submitted, askedToPay, failed(events.TimedOut))
	ended.When(hear(released)).Then(stockBack)
	ended.When(hear(refunded)).Then(moneyBack)
	ended.When(hear(voided)).Then(moneyBack)
	ended.And(stockBack).When(hear(released)).ThenNothing()
	ended.And(moneyBack).When(hear(refunded)).ThenNothing()
	ended.And(moneyBack).When(hear(released)).Then(order.ReleaseConfirmed{Order: "o1", Settled: true})
	ended.And(stockBack).When(hear(voided)).Then(order.RefundConfirmed{Order: "o1", Settled: true})
}

func TestAnAnswerThatDoesNotFitTheStateIsIgnored(t *testing.T) {
	answers := []events.Event{reserved, outOfStock, released, paid, declined, refunded, voided, dispatched, undeliverable, calledOff}
	fromShipping := []events.Event{dispatched, undeliverable, calledOff}
	for name, state := range map[string]struct{ history, fitting []events.Event }{
		"not placed":     {},
		"submitted":      {history(submitted), history(reserved, outOfStock)},
		"stock reserved": {history(submitted, askedToPay), history(paid, declined)},
		"shipping":       {history(submitted, askedToPay, askedToShip), fromShipping},
		"cancelling":     {history(submitted, askedToPay, askedToShip, cancelling(events.Cancelled)), fromShipping},
		"completed":      {history(submitted, askedToPay, askedToShip, completed), nil},
		"failed early":   {history(submitted, failed(events.Cancelled)), history(reserved, released, paid, refunded, voided, dispatched)},
		"failed late":    {history(submitted, askedToPay, askedToShip, failed(events.Forced)), history(released, refunded, voided, dispatched)},
		"settled":        {history(submitted, askedToPay, askedToShip, failed(events.Forced), stockBack, moneyBack), history(dispatched)},
	} {
		fits := map[string]bool{}
		for _, answer := range state.fitting {
			fits[answer.EventType()] = true
		}
		for _, answer := range answers {
			if !fits[answer.EventType()] {
				t.Run(name+"/"+answer.EventType(), func(t *testing.T) {
					spec.For(t, order.Events, order.Evolve)(state.history...).When(hear(answer)).ThenNothing()
				})
			}
		}
	}
}

func history(all ...events.Event) []events.Event { return all }

func TestWhatAnOrderShows(t *testing.T) {
	type shown struct {
		status         order.Status
		reason         events.Failure
		tracking       string
		ended, settled bool
	}
	given := spec.For(t, order.Events, order.Evolve)
	shipping := given(submitted, askedToPay, askedToShip)
	forced := shipping.And(failed(events.Forced))
	for _, c := range []struct {
		spec.Scenario[order.Order]
		want shown
	}{
		{given(), shown{}},
		{given(submitted), shown{status: order.Submitted}},
		{given(submitted, askedToPay), shown{status: order.StockReserved}},
		{shipping, shown{status: order.Shipping}},
		{shipping.And(cancelling(events.TimedOut)), shown{status: order.Cancelling, reason: events.TimedOut}},
		{shipping.And(cancelling(events.TimedOut), completed), shown{order.Completed, "", "T1", true, true}},
		{forced.And(stockBack), shown{order.Failed, events.Forced, "", true, false}},
		{forced.And(moneyBack), shown{order.Failed, events.Forced, "", true, false}},
		{forced.And(stockBack, moneyBack, incident), shown{order.Failed, events.Forced, "T1", true, true}},
	} {
		o := c.State
		if got := (shown{o.Status, o.Reason, o.TrackingNumber, o.Ended(), o.Settled()}); got != c.want {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}
