package orders

import (
	"context"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
)

// Cancel calls the customer's order off, if its goods have not left, and waits up to wait for it to end.
func (s *Service) Cancel(ctx context.Context, id, customer string, wait time.Duration) (Order, error) {
	watch := Orders.Watch(s.store, id)
	defer watch.Close()
	o, version, err := s.change(ctx, id, customer, order.Order.Cancel, Details{})
	if err != nil {
		return Order{}, err
	}
	return s.withDetails(ctx, s.ended(ctx, watch, o, version, wait))
}

// Force fails an open order for an operator's reason.
func (s *Service) Force(ctx context.Context, id, reason string) (Order, error) {
	o, _, err := s.change(ctx, id, "", order.Order.Force, Details{ForcedBecause: reason})
	if err != nil {
		return Order{}, err
	}
	return s.withDetails(ctx, o)
}

// Acknowledge records that an operator has dealt with an order's incident.
func (s *Service) Acknowledge(ctx context.Context, id string) (Order, error) {
	o, _, err := s.change(ctx, id, "", order.Order.Acknowledge, Details{})
	if err != nil {
		return Order{}, err
	}
	return s.withDetails(ctx, o)
}

// change applies a rule to an order that exists and is the customer's. Only an open order takes the details.
func (s *Service) change(
	ctx context.Context, id, customer string, rule func(order.Order) ([]events.Event, error), details Details,
) (changed order.Order, version int64, err error) {
	err = s.store.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		o := Orders.Load(tx, id)
		return func() error {
			if err := mustOwn(o.State(), id, customer); err != nil {
				return err
			}
			if !o.State().Ended() {
				o.Note(o.State().Customer, details.notes())
			}
			err := o.Apply(rule(o.State()))
			changed, version = o.State(), o.Version()
			return err
		}
	})
	return changed, version, err
}
