package order

import (
	"cmp"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
)

// Hear takes an answer from inventory, the wallet or shipping. One that does not fit
// the order's state is ignored, so answers may come twice, late or out of order.
func (o Order) Hear(answer events.Event, terms Terms, now time.Time) []events.Event {
	switch o.Status {
	case Submitted:
		return o.hearInventory(answer, terms, now)
	case StockReserved:
		return o.hearWallet(answer, terms, now)
	case Shipping, Cancelling:
		return o.hearShipping(answer)
	case Failed:
		return o.hearAfterFailure(answer)
	case Completed:
		return o.hearAfterCompletion(answer)
	}
	return nil
}

func (o Order) hearInventory(answer events.Event, terms Terms, now time.Time) []events.Event {
	switch e := answer.(type) {
	case events.StockReserved:
		if o.Total > terms.Limit {
			return o.fail(events.LimitExceeded, "")
		}
		return events.One(events.PaymentRequested{Order: o.ID, Customer: o.Customer, Amount: o.Total, Deadline: now.Add(terms.StockReserved)})
	case events.StockReservationFailed:
		return o.fail(e.Reason, e.SKU)
	}
	return nil
}

func (o Order) hearWallet(answer events.Event, terms Terms, now time.Time) []events.Event {
	switch e := answer.(type) {
	case events.PaymentProcessed:
		parcel, allowed := o.Parcel(), terms.Shipping
		if len(parcel) > 0 {
			allowed = terms.ManualShipping
		}
		return events.One(events.ShipmentRequested{Order: o.ID, Customer: o.Customer, Parcel: parcel, Deadline: now.Add(allowed)})
	case events.PaymentFailed:
		return o.fail(e.Reason, "")
	}
	return nil
}

func (o Order) hearShipping(answer events.Event) []events.Event {
	switch e := answer.(type) {
	case events.ShipmentDispatched:
		return events.One(events.OrderCompleted{Order: o.ID, Customer: o.Customer, Lines: o.Lines, Total: o.Total, TrackingNumber: e.TrackingNumber})
	case events.ShipmentFailed:
		return o.fail(events.Undeliverable, "")
	case events.ShipmentCancelled:
		return o.fail(cmp.Or(o.Reason, events.Cancelled), "")
	}
	return nil
}

// hearAfterFailure undoes what is reported late, and collects the two acknowledgements.
func (o Order) hearAfterFailure(answer events.Event) []events.Event {
	switch e := answer.(type) {
	case events.StockReserved:
		return unless(o.Reserved, events.ReleaseRequested{Order: o.ID, Customer: o.Customer, Lines: o.Lines})
	case events.PaymentProcessed:
		return unless(o.Paid, events.RefundRequested{Order: o.ID, Customer: o.Customer})
	case events.StockReleased:
		return unless(o.StockBack, ReleaseConfirmed{Order: o.ID, Settled: o.MoneyBack})
	case events.PaymentRefunded, events.PaymentVoided:
		return unless(o.MoneyBack, RefundConfirmed{Order: o.ID, Settled: o.StockBack})
	case events.ShipmentDispatched:
		return unless(o.TrackingNumber != "", DispatchedAfterFailure{Order: o.ID, TrackingNumber: e.TrackingNumber})
	}
	return nil
}

// Cancel calls the order off, as far as that is still the order's to decide.
func (o Order) Cancel() ([]events.Event, error) {
	if o.Status == Completed {
		return nil, o.alreadyCompleted()
	}
	return o.abandon(events.Cancelled), nil
}

// Expire gives up on a step that is overdue. An answer that got there first has set a new deadline.
func (o Order) Expire(now time.Time) []events.Event {
	if o.Deadline.IsZero() || now.Before(o.Deadline) {
		return nil
	}
	return o.abandon(events.TimedOut)
}

// Force fails an open order without waiting for shipping, so the goods may leave all the same.
func (o Order) Force() ([]events.Event, error) {
	switch {
	case o.Status == Completed:
		return nil, o.alreadyCompleted()
	case o.Status == Failed || !o.Exists():
		return nil, nil
	}
	return o.fail(events.Forced, ""), nil
}

// Acknowledge takes the order's incident off the audit's list. Saying so again changes nothing.
func (o Order) Acknowledge() ([]events.Event, error) {
	if o.Status != Failed || o.TrackingNumber == "" {
		return nil, refusal.New(refusal.NoIncident, "order %s has had no incident", o.ID)
	}
	return unless(!o.Incident, IncidentAcknowledged{Order: o.ID}), nil
}

// abandon never refunds an order that has asked for shipment: only shipping knows if the goods have left.
func (o Order) abandon(reason events.Failure) []events.Event {
	switch o.Status {
	case Submitted, StockReserved:
		return o.fail(reason, "")
	case Shipping:
		return events.One(events.CancellationRequested{Order: o.ID, Customer: o.Customer, Reason: reason})
	case Cancelling, Completed, Failed:
	}
	return nil
}

func (o Order) fail(reason events.Failure, sku string) []events.Event {
	return events.One(events.OrderFailed{Order: o.ID, Customer: o.Customer, Reason: reason, SKU: sku, Lines: o.Lines})
}

func (o Order) alreadyCompleted() error {
	return refusal.New(refusal.AlreadyCompleted, "order %s has completed", o.ID)
}

func unless(known bool, event events.Event) []events.Event {
	if known {
		return nil
	}
	return events.One(event)
}
