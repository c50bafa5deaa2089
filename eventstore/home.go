package eventstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/internal/database"
)

// A home is the database of a log, or of a consumer that keeps none.
type home struct {
	name string
	pool *pgxpool.Pool
}

// classify makes an outage an [ErrUnavailable], and leaves any other result as it is.
func (h *home) classify(err error) error {
	if database.IsOutage(err) {
		return h.unavailable(err)
	}
	return err
}

func (h *home) unavailable(err error) error {
	if errors.Is(err, ErrUnavailable) {
		return err
	}
	return fmt.Errorf("the %s database is %w: %w", h.name, ErrUnavailable, err)
}

// execLocked runs a statement once whoever holds the named lock has committed.
func (h *home) execLocked(ctx context.Context, lock, sql string, args ...any) error {
	var queue pgx.Batch
	queue.Queue(`SELECT take_lock($1)`, lock)
	queue.Queue(sql, args...)
	return h.classify(h.pool.SendBatch(ctx, &queue).Close())
}

func inTransaction[R any](ctx context.Context, pool *pgxpool.Pool, run func(pgx.Tx) (R, error)) (result R, err error) {
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) (err error) {
		result, err = run(tx)
		return err
	})
	return result, err
}
