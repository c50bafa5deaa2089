package orders

import (
	"cmp"
	"context"
	"time"

	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
)

// Await returns the customer's order once it has ended, or as it is after wait.
func (s *Service) Await(ctx context.Context, id, customer string, wait time.Duration) (Order, error) {
	watch := Orders.Watch(s.store, id)
	defer watch.Close()
	o, version, err := Orders.Latest(ctx, s.store, id)
	if err = cmp.Or(err, mustOwn(o, id, customer)); err == nil && wait > 0 && !o.Ended() {
		err = s.store.Halted() // a halted log ends no order
	}
	if err != nil {
		return Order{}, err
	}
	return s.withDetails(ctx, s.ended(ctx, watch, o, version, wait))
}

// AwaitReturn returns once an order shows a return, wait has passed or orders proves to be down.
func (s *Service) AwaitReturn(ctx context.Context, id string, sequence int, wait time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, wait) // for the read too
	defer cancel()
	_, _ = Orders.Await(ctx, s.store, id, wait, func(o order.Order) bool { return o.Returns.Heard.Has(sequence) })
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
