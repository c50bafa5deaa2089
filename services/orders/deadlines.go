package orders

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"example.com/till/eventstore"
	"example.com/till/projections"
)

const (
	sweepEvery = 500 * time.Millisecond
	sweepSize  = 1000
	maxDrain   = 30 * time.Second
)

// RunDeadlines expires overdue orders until ctx ends. After a start or an outage it first
// lets the relays that bring answers drain, so that an order does not time out with its answer waiting.
func (s *Service) RunDeadlines(ctx context.Context, logger *slog.Logger, answers []*eventstore.Relay) {
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for drained, failing := false, false; ; {
		if _, err := s.store.Head(ctx); err != nil {
			drained = false
		} else {
			if !drained {
				drain(ctx, answers)
			}
			err = s.sweep(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				logger.Warn("deadlines are waiting", "error", err)
			}
			drained, failing = !errors.Is(err, eventstore.ErrUnavailable), err != nil
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// drain gives up on a relay whose source is down: deadlines keep running through that outage.
func drain(ctx context.Context, relays []*eventstore.Relay) {
	ctx, cancel := context.WithTimeout(ctx, maxDrain)
	defer cancel()
	for _, relay := range relays {
		_ = relay.Drain(ctx)
	}
}

// sweep expires each order by a command of its own, so that a broken one holds up no other.
func (s *Service) sweep(ctx context.Context) error {
	for {
		ids, err := projections.OverdueOrders(ctx, s.store, time.Now(), sweepSize)
		if err != nil {
			return err
		}
		errs := make([]error, len(ids))
		var expiring sync.WaitGroup
		for i, id := range ids {
			expiring.Go(func() { errs[i] = s.store.Do(ctx, Expire(id)) })
		}
		expiring.Wait()
		if err := errors.Join(errs...); err != nil || len(ids) < sweepSize {
			return err
		}
	}
}

// Expire gives up on the order's step if that is overdue.
func Expire(id string) eventstore.Command {
	return func(tx *eventstore.Tx) eventstore.Decide {
		o := Orders.Load(tx, id)
		return func() error {
			o.Append(o.State().Expire(tx.Now())...)
			return nil
		}
	}
}
