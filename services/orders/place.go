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

// Submit is the part of [Service.Place] that writes. It returns the order as it is afterwards.
func (c Commands) Submit(
	ctx context.Context, request order.Request, quoted []events.Line, details Details,
) (placed order.Order, version int64, replayed bool, err error) {
	err = c.Log.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		o := Orders.Load(tx, request.ID)
		return func() error {
			if replayed = o.State().Exists(); !replayed {
				o.Note(request.Customer, details.notes())
			}
			err := o.Apply(o.State().Place(request, quoted, c.Terms, tx.Now()))
			placed, version = o.State(), o.Version()
			return err
		}
	})
	return placed, version, replayed, err
}

// mustRepeat refuses details other than those that the order was placed with.
func (s *Service) mustRepeat(ctx context.Context, o order.Order, details Details) error {
	found, err := s.withDetails(ctx, o)
	if err == nil && (found.Reference != details.Reference || found.ShipTo != details.ShipTo) {
		return refusal.KeyReused()
	}
	return err
}
