package orders

import (
	"context"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
)

// Commands are the calls that need nothing but a log. They wait for nothing and check no owner.
type Commands struct {
	Log   eventstore.Doer
	Terms order.Terms
}

// A Decision is what a caller asks of one order.
type Decision func(*eventstore.Tx, eventstore.Stream[order.Order]) error

// Decide runs a decision on an order, and returns the order as it is afterwards.
func (c Commands) Decide(ctx context.Context, id string, decision Decision) (state order.Order, version int64, err error) {
	err = c.Log.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		o := Orders.Load(tx, id)
		return func() error {
			err := decision(tx, o)
			state, version = o.State(), o.Version()
			return err
		}
	})
	return state, version, err
}

// Submit starts an order, unless the request repeats one.
func (c Commands) Submit(
	ctx context.Context, request order.Request, quoted []events.Line, details Details,
) (placed order.Order, version int64, replayed bool, err error) {
	placed, version, err = c.Decide(ctx, request.ID, func(tx *eventstore.Tx, o eventstore.Stream[order.Order]) error {
		if replayed = o.State().Exists(); !replayed {
			o.Note(request.Customer, details.notes())
		}
		return o.Apply(o.State().Place(request, quoted, c.Terms, tx.Now()))
	})
	return placed, version, replayed, err
}

// Cancel is the decision of [Service.Cancel].
func Cancel(_ *eventstore.Tx, o eventstore.Stream[order.Order]) error {
	return o.Apply(o.State().Cancel())
}

// Force is the decision of [Service.Force].
func Force(reason string) Decision {
	return func(_ *eventstore.Tx, o eventstore.Stream[order.Order]) error {
		if !o.State().Ended() {
			o.Note(o.State().Customer, Details{ForcedBecause: reason}.notes())
		}
		return o.Apply(o.State().Force())
	}
}

// Acknowledge is the decision of [Service.Acknowledge].
func Acknowledge(_ *eventstore.Tx, o eventstore.Stream[order.Order]) error {
	return o.Apply(o.State().Acknowledge())
}

func look(*eventstore.Tx, eventstore.Stream[order.Order]) error { return nil }
