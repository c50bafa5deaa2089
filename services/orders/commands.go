package orders

import (
	"context"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/refusal"
	"example.com/till/eventstore"
)

// Place starts an order, unless the request repeats one, and waits up to wait for it to end.
// The quoted lines are needed only for a new order.
func (s *Service) Place(
	ctx context.Context, request order.Request, quoted []events.Line, details Details, wait time.Duration,
) (_ Order, replayed bool, _ error) {
	placed, err := s.decide(ctx, request.ID, wait, func(tx *eventstore.Tx, o eventstore.Stream[order.Order]) error {
		if replayed = o.State().Exists(); !replayed {
			o.Note(request.Customer, details.notes())
		}
		return o.Apply(o.State().Place(request, quoted, s.terms, tx.Now()))
	})
	if err != nil || !replayed {
		return Order{placed, details}, false, err
	}
	found, err := s.withDetails(ctx, placed)
	if err == nil && (found.Reference != details.Reference || found.ShipTo != details.ShipTo) {
		err = refusal.KeyReused()
	}
	return found, true, err
}

// Await returns the customer's order once it has ended, or as it is after wait.
// Here and below, an empty customer stands for any.
func (s *Service) Await(ctx context.Context, id, customer string, wait time.Duration) (Order, error) {
	return s.change(ctx, id, customer, wait, func(eventstore.Stream[order.Order]) error { return nil })
}

// Cancel calls the customer's order off, if its goods have not left.
func (s *Service) Cancel(ctx context.Context, id, customer string, wait time.Duration) (Order, error) {
	return s.change(ctx, id, customer, wait, func(o eventstore.Stream[order.Order]) error {
		return o.Apply(o.State().Cancel())
	})
}

// Force fails an open order for an operator's reason.
func (s *Service) Force(ctx context.Context, id, reason string) (Order, error) {
	return s.change(ctx, id, "", 0, func(o eventstore.Stream[order.Order]) error {
		if !o.State().Ended() {
			o.Note(o.State().Customer, Details{ForcedBecause: reason}.notes())
		}
		return o.Apply(o.State().Force())
	})
}

// change decides on an order that exists and is the customer's.
func (s *Service) change(
	ctx context.Context, id, customer string, wait time.Duration, decision func(eventstore.Stream[order.Order]) error,
) (Order, error) {
	changed, err := s.decide(ctx, id, wait, func(_ *eventstore.Tx, o eventstore.Stream[order.Order]) error {
		if err := mustOwn(o.State(), id, customer); err != nil {
			return err
		}
		return decision(o)
	})
	if err != nil {
		return Order{}, err
	}
	return s.withDetails(ctx, changed)
}

// decide runs a decision on an order, then waits up to wait for the order to end.
func (s *Service) decide(
	ctx context.Context, id string, wait time.Duration, decision func(*eventstore.Tx, eventstore.Stream[order.Order]) error,
) (state order.Order, _ error) {
	watch := Orders.Watch(s.store, id)
	defer watch.Close()
	var version int64
	err := s.store.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		o := Orders.Load(tx, id)
		return func() error {
			err := decision(tx, o)
			state, version = o.State(), o.Version()
			return err
		}
	})
	if err != nil || wait <= 0 {
		return state, err
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer context.AfterFunc(s.waiting, cancel)()
	return watch.Until(ctx, state, version, order.Order.Ended), nil
}
