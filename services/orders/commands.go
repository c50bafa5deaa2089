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
	watch := Orders.Watch(s.store, request.ID)
	defer watch.Close()
	placed, version, replayed, err := s.Submit(ctx, request, quoted, details)
	if err == nil && replayed {
		err = s.mustRepeat(ctx, placed, details)
	}
	if err != nil {
		return Order{}, false, err
	}
	if placed = s.ended(ctx, watch, placed, version, wait); placed.Reason == events.Forced { // the operator's reason is a detail too
		found, err := s.withDetails(ctx, placed)
		return found, replayed, err
	}
	return Order{placed, details}, replayed, nil
}

// mustRepeat refuses details other than those that the order was placed with.
func (s *Service) mustRepeat(ctx context.Context, o order.Order, details Details) error {
	found, err := s.withDetails(ctx, o)
	if err == nil && (found.Reference != details.Reference || found.ShipTo != details.ShipTo) {
		return refusal.KeyReused()
	}
	return err
}

// Await returns the customer's order once it has ended, or as it is after wait.
// Here and below, an empty customer stands for any.
func (s *Service) Await(ctx context.Context, id, customer string, wait time.Duration) (Order, error) {
	return s.change(ctx, id, customer, wait, look)
}

// AwaitReturn waits until an order shows a return, or ctx ends.
func (s *Service) AwaitReturn(ctx context.Context, id string, sequence int) {
	watch := Orders.Watch(s.store, id)
	defer watch.Close()
	if o, version, err := s.Decide(ctx, id, look); err == nil {
		watch.Until(ctx, o, version, func(o order.Order) bool { return o.Returns.Heard.Has(sequence) })
	}
}

// Cancel calls the customer's order off, if its goods have not left.
func (s *Service) Cancel(ctx context.Context, id, customer string, wait time.Duration) (Order, error) {
	return s.change(ctx, id, customer, wait, Cancel)
}

// Force fails an open order for an operator's reason.
func (s *Service) Force(ctx context.Context, id, reason string) (Order, error) {
	return s.change(ctx, id, "", 0, Force(reason))
}

// Acknowledge records that an operator has dealt with an order's incident.
func (s *Service) Acknowledge(ctx context.Context, id string) (Order, error) {
	return s.change(ctx, id, "", 0, Acknowledge)
}

// change decides on an order that exists and is the customer's.
func (s *Service) change(ctx context.Context, id, customer string, wait time.Duration, decision Decision) (Order, error) {
	watch := Orders.Watch(s.store, id)
	defer watch.Close()
	changed, version, err := s.Decide(ctx, id, func(tx *eventstore.Tx, o eventstore.Stream[order.Order]) error {
		if err := mustOwn(o.State(), id, customer); err != nil {
			return err
		}
		return decision(tx, o)
	})
	if err != nil {
		return Order{}, err
	}
	return s.withDetails(ctx, s.ended(ctx, watch, changed, version, wait))
}

// ended follows an order from a version until it ends, for at most wait.
func (s *Service) ended(ctx context.Context, watch *eventstore.Watch[order.Order], o order.Order, version int64, wait time.Duration) order.Order {
	if wait <= 0 {
		return o
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer context.AfterFunc(s.waiting, cancel)()
	return watch.Until(ctx, o, version, order.Order.Ended)
}
