package orders

import (
	"context"
	"iter"

	"example.com/till/aggregates/order"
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
		past, err := s.history(ctx, id)
		if err != nil {
			yield(Update{}, err)
			return
		}
		var last Update
		for _, last = range past {
			if last.Version > after && !yield(last, nil) {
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

func (s *Service) history(ctx context.Context, id string) (past []Update, _ error) {
	for last := (Update{}); ; {
		records, err := s.store.ReadStream(ctx, Orders.Stream(id), last.Version, 100)
		if err != nil || len(records) == 0 {
			return past, err
		}
		for _, r := range records {
			event, err := r.Decode(order.Events...)
			if err != nil {
				return nil, err
			}
			last = Update{r.Version, order.Evolve(last.Order, event)}
			past = append(past, last)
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
