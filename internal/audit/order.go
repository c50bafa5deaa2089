package audit

import "fmt"

func (a *auditor) checkOrder(t *trail) {
	if charge := t.first["PaymentProcessed"]; charge != nil && !t.has("PaymentCaptured", "PaymentRefunded") {
		a.openCharges = a.openCharges.plus(charge.Amount)
	}
	a.compareOrderStatus(t)
	a.countActivity(t)
	a.compareShipment(t)
	if !t.has("OrderSubmitted") {
		a.flagOrphans(t)
		return
	}
	for _, e := range t.events {
		a.checkUnique(t, e)
		a.checkLinks(t, e)
		a.checkTerms(t, e)
	}
	a.checkDispatch(t)
	a.checkOutsideShipping(t)
	a.checkReturns(t)
}

// blameOrder flags the order of an event. The message goes on from the event's type and position.
func (f *findings) blameOrder(kind string, e *event, format string, args ...any) {
	f.flag(kind, e.service, e.id, "%v %s", e, fmt.Sprintf(format, args...))
}

func (a *auditor) flagOrphans(t *trail) {
	for i, e := range t.events {
		if i == 0 || e.service != t.events[i-1].service {
			a.blameOrder(Orphan, e, "is for an order that was never placed")
		}
	}
}

func (a *auditor) checkUnique(t *trail, e *event) {
	if first := t.first[e.name]; first != e && !repeatable[e.name] {
		a.blameOrder(Duplicate, e, "repeats position %d", first.position)
	}
	for _, rival := range rivals[e.name] {
		if t.has(rival) {
			a.blameOrder(Contradiction, e, "contradicts %v", t.first[rival])
		}
	}
}

func (a *auditor) checkLinks(t *trail, e *event) {
	for _, cause := range causes[e.name] {
		switch {
		case !cause.broken(t), !a.sees(cause.service):
		case a.outran(e, cause.service):
			t.pending = true
		default:
			a.blameOrder(MissingCause, e, "needs %v in %s, and there is none", cause, cause.service)
		}
	}
	for _, effect := range effects[e.name] {
		if effect.broken(t) && a.sees(effect.service) {
			a.miss(t, e, effect)
		}
	}
}

// miss flags an effect that is absent, unless its cause has yet to be delivered.
func (a *auditor) miss(t *trail, cause *event, effect link) {
	switch {
	case a.delivered(cause, effect.service):
		a.flag(MissingEffect, effect.service, t.id, "%v of %s was delivered, but there is no %v", cause, cause.service, effect)
	case a.overdue(cause, effect.service):
		a.flag(Undelivered, effect.service, t.id, "the broker took %v of %s over %v ago, but there is no %v: %s is not running, or the message is lost",
			cause, cause.service, brokerPatience, effect, effect.service)
	default:
		t.pending = true
	}
}

// checkDispatch allows goods to leave unpaid only by a forced failure, and then lists the incident.
func (a *auditor) checkDispatch(t *trail) {
	if dispatch := t.first["ShipmentDispatched"]; dispatch != nil && t.has("PaymentRefunded") && !forced(t) {
		a.blameOrder(ShippedAndRefunded, dispatch, "sent the goods of an order that was refunded")
	}
	if late := t.first["DispatchedAfterFailure"]; late != nil && !t.has("IncidentAcknowledged") {
		a.blameOrder(Incident, late, "says that the goods left as %q although the order failed; nobody has acknowledged it", late.Tracking)
	}
}
