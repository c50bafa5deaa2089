package eventstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"
)

const lockNotAvailable = "55P03"

// replace fills the new table, indexes it and swaps it in.
func (r *rebuild) replace(ctx context.Context) error {
	if err := r.fillToHead(ctx); err != nil {
		return err
	}
	err := r.inScratch(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, r.Indexes)
		return err
	})
	for err == nil {
		if err = r.fillToHead(ctx); err == nil {
			err = r.swap(ctx)
		}
		if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != lockNotAvailable {
			return err
		}
		r.store.logger.Info("waiting for other queries to leave the live table", "name", r.Name)
		sleep(ctx, time.Second)
		err = ctx.Err()
	}
	return err
}

// fillToHead chases the head until what is left for the swap, which holds up the live model, is little.
func (r *rebuild) fillToHead(ctx context.Context) error {
	for {
		head, err := r.store.Head(ctx)
		if err != nil {
			return err
		}
		near := head-r.reached <= maxPageSpan
		if err := r.fill(ctx, head); err != nil || near {
			return err
		}
	}
}

// fill brings the new table to a position. It reads one page while it writes the one before.
func (r *rebuild) fill(ctx context.Context, head int64) error {
	type step struct {
		queue   pgx.Batch
		through int64
	}
	steps := make(chan *step, 1)
	group, ctx := errgroup.WithContext(ctx)
	after := r.reached
	group.Go(func() (err error) {
		defer close(steps)
		for after < head {
			var next step
			if after, err = r.queuePage(ctx, r.store.pool, &next.queue, after, head); err != nil {
				return err
			}
			next.through = after
			select {
			case steps <- &next:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	group.Go(func() error {
		for next := range steps {
			if err := r.write(ctx, &next.queue, next.through, head); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (r *rebuild) write(ctx context.Context, queue *pgx.Batch, through, head int64) error {
	queue.Queue(`UPDATE rebuilds SET position = $2 WHERE scratch = $1`, r.scratch, through)
	if err := r.inScratch(ctx, func(tx pgx.Tx) error { return tx.SendBatch(ctx, queue).Close() }); err != nil {
		return err
	}
	if r.reached = through; r.progress != nil {
		r.progress(through, head)
	}
	return nil
}

// fillWithin brings the new table to a position inside tx, and returns where it then is.
func (r *rebuild) fillWithin(ctx context.Context, tx pgx.Tx, position int64) (reached int64, err error) {
	for reached = r.reached; reached < position && err == nil; {
		var queue pgx.Batch
		if reached, err = r.queuePage(ctx, tx, &queue, reached, position); err == nil {
			err = tx.SendBatch(ctx, &queue).Close()
		}
	}
	return reached, err
}

// swap replaces the live table once the new one is at least as far. It gives up rather than
// wait for someone's long query, since all readers would queue behind it.
func (r *rebuild) swap(ctx context.Context) error {
	if _, err := r.claim.Exec(ctx, `SELECT`); err != nil {
		return fmt.Errorf("the rebuild has lost its lock: %w", err)
	}
	return r.inScratch(ctx, func(tx pgx.Tx) error {
		stored, err := r.lock(ctx, tx)
		if err != nil {
			return err
		}
		reached, err := r.fillWithin(ctx, tx, stored.position)
		if err != nil {
			return err
		}
		table := pgx.Identifier{r.Name}.Sanitize()
		if _, err := tx.Exec(ctx, `SET LOCAL lock_timeout = '200ms';
			DROP TABLE IF EXISTS `+r.live+`.`+table+`; ALTER TABLE `+r.scratch+`.`+table+` SET SCHEMA `+r.live); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE projections SET version = $2, position = $3 WHERE name = $1`, r.Name, r.Version, reached)
		return err
	})
}
