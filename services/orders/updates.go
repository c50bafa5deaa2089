package orders

import (
	"context"
	"iter"

	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

// An Update is an order as it was at one version of its stream.
type Update struct {
	Version int64
	order.Order
}

// Updates yields an order's states after a version, as they come, until it is settled or ctx ends.
func (s *Service) Updates(ctx context.Context, id string, after int64) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		watch := Orders.Watch(s.store, id)
		defer watch.Close()
		var last Update
		for past, err := range s.history(ctx, id) {
			if last = past; (err != nil || past.Version > after) && !yield(past, err) || err != nil {
				return
			}
		}
		for moved := true; moved && !last.Settled(); {
			if last.Order, moved = watch.Next(ctx, last.Order, last.Version); moved {
				last.Version++
				moved = last.Version <= after || yield(last, nil)
			}
		}
	}
}

func (s *Service) history(ctx context.Context, id string) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		for last := (Update{}); ; {
			records, err := s.store.ReadStream(ctx, Orders.Stream(id), last.Version, 100)
			for i := 0; i < len(records) && err == nil; i++ {
				var event eventstore.Event
				if event, err = records[i].Decode(order.Events...); err == nil {
					if last = (Update{records[i].Version, order.Evolve(last.Order, event)}); !yield(last, nil) {
						return
					}
				}
			}
			if err != nil {
				yield(last, err)
			}
			if err != nil || len(records) == 0 {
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

// Unsettled counts the orders that are open, or failed and not yet settled, by status.
func (s *Service) Unsettled(ctx context.Context) ([]projections.Backlog, error) {
	return projections.Unsettled(ctx, s.store)
}
