package orders

import (
	"context"
	"iter"

	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
)

// An Update is an order as it was at one version of its stream.
type Update struct {
	Version int64
	order.Order
}

// recorded folds an order's stream into its events, which take less room than its states would.
var recorded = &eventstore.Aggregate[[]eventstore.Event]{
	Name: Orders.Name, Events: order.Events,
	Evolve: func(past []eventstore.Event, event eventstore.Event) []eventstore.Event { return append(past, event) },
}

// Updates yields an order's states after a version, as they come, until it is settled or ctx ends.
func (s *Service) Updates(ctx context.Context, id string, after int64) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		watch := Orders.Watch(s.store, id)
		defer watch.Close()
		past, _, err := recorded.Latest(ctx, s.store, id)
		if err != nil {
			yield(Update{}, err)
			return
		}
		var last Update
		advance := func(next order.Order) (more bool) {
			last = Update{last.Version + 1, next}
			return last.Version <= after || yield(last, nil)
		}
		for _, event := range past {
			if !advance(order.Evolve(last.Order, event)) {
				return
			}
		}
		for !last.Settled() {
			if next, moved := watch.Next(ctx, last.Order, last.Version); !moved || !advance(next) {
				return
			}
		}
	}
}

// Version returns how many events an order has.
func (s *Service) Version(ctx context.Context, id string) (int64, error) {
	_, version, err := Orders.Latest(ctx, s.store, id)
	return version, err
}
