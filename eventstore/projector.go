package eventstore

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	gatherFor    = 500 * time.Millisecond // in the background; a read does not wait for this
	catchUpLimit = 5 * time.Second        // how long a read waits for its model
)

// A projector moves one read model along. Any number of processes may: each step holds the
// model's lock, and stores the position in the same transaction as the rows.
type projector struct {
	*Projection
	store    *Store
	turn     chan struct{} // held by the goroutine that is stepping
	position atomic.Int64  // as of the last step
}

var errPaused = errors.New("it is paused")

func newProjector(s *Store, p *Projection) *projector {
	return &projector{Projection: p, store: s, turn: make(chan struct{}, 1)}
}

func (p *projector) run(ctx context.Context) {
	var reached int64
	for failing := false; ; {
		if _, err := p.store.await(ctx, reached); err != nil || !sleep(ctx, gatherFor) {
			return
		}
		// The process that wrote has the events in memory, so it gets the first turn.
		if reach, _ := p.store.tail.watch(); reach.own <= reached && !sleep(ctx, stepInAfter) {
			return
		}
		if stepped := p.position.Load(); stepped > reached { // a reader has done the work
			reached = stepped
			continue
		}
		err := p.reach(ctx, p.store.tail.head(), batchTimeout)
		switch {
		case err == nil:
			reached = p.position.Load()
		case !sleep(ctx, maxBackoff):
			return
		case !failing && !errors.Is(err, errPaused):
			p.store.logger.Warn("a read model is waiting", "name", p.Name, "error", err)
		}
		failing = err != nil
	}
}

func (p *projector) reachHead(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, catchUpLimit)
	defer cancel()
	var head, position int64
	var version int
	err := p.store.pool.QueryRow(ctx, `SELECT `+lastPosition+`, position, version FROM projections WHERE name = $1`,
		p.Name).Scan(&head, &position, &version)
	if err == nil {
		err = p.checkVersion(version)
	}
	if err == nil && position < head {
		err = p.reach(ctx, head, catchUpLimit)
	}
	if err != nil {
		return fmt.Errorf("the read model %s is %w: %w", p.Name, ErrUnavailable, err)
	}
	return p.store.Halted()
}

// reach steps until the model includes the committed position. Each step may take stepLimit.
func (p *projector) reach(ctx context.Context, position int64, stepLimit time.Duration) error {
	for ctx.Err() == nil {
		select {
		case p.turn <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		var err error
		if p.position.Load() < position {
			err = p.step(ctx, max(position, p.store.tail.head()), stepLimit)
		}
		reached := p.position.Load() >= position
		<-p.turn
		if err != nil || reached {
			return err
		}
	}
	return ctx.Err()
}

// step applies the next page. It outlives a reader who gives up, since others wait for it too.
func (p *projector) step(ctx context.Context, head int64, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	position, err := inTransaction(ctx, p.store.pool, func(tx pgx.Tx) (int64, error) {
		stored, err := p.lock(ctx, tx)
		switch {
		case err != nil || stored.position >= head:
			return stored.position, err
		case stored.paused:
			return 0, errPaused
		}
		if err := p.checkVersion(stored.version); err != nil {
			return 0, err
		}
		var queue pgx.Batch
		through, err := p.queuePage(ctx, tx, &queue, stored.position, head)
		if err != nil {
			return 0, err
		}
		queue.Queue(`UPDATE projections SET position = $2 WHERE name = $1`, p.Name, through)
		return through, tx.SendBatch(ctx, &queue).Close()
	})
	if err == nil {
		p.position.Store(position)
	}
	return err
}

// queuePage queues what the page after a position does to the table, and returns where it ends.
func (p *projector) queuePage(ctx context.Context, db querier, queue *pgx.Batch, after, head int64) (int64, error) {
	page, err := p.store.fetch(ctx, db, Query{After: after, Types: typeNames(p.Events)}, head)
	if err != nil || len(page.records) == 0 {
		return page.through, err
	}
	return page.through, guard(func() (err error) {
		facts := make([]Fact, len(page.records))
		for i := range facts {
			facts[i].Record = page.records[i]
			if facts[i].Event, err = page.records[i].Decode(p.Events...); err != nil {
				return err
			}
		}
		p.Apply(queue, facts)
		return nil
	})
}

type progress struct {
	version  int
	position int64
	paused   bool
}

// lock holds the model until the transaction ends, and returns how it then stands.
func (p *projector) lock(ctx context.Context, tx pgx.Tx) (stored progress, err error) {
	var queue pgx.Batch
	queue.Queue(`SELECT take_lock($1)`, p.lockName())
	queue.Queue(`SELECT version, position, paused FROM projections WHERE name = $1`, p.Name).QueryRow(func(row pgx.Row) error {
		return row.Scan(&stored.version, &stored.position, &stored.paused)
	})
	err = tx.SendBatch(ctx, &queue).Close()
	return stored, err
}

func (p *projector) lockName() string { return "projection " + p.Name }

func (p *projector) checkVersion(stored int) error {
	if stored != p.Version {
		return fmt.Errorf("another release has rebuilt it as version %d; this one has %d", stored, p.Version)
	}
	return nil
}

// install creates the table if it is new.
func (p *projector) install(ctx context.Context) error {
	return pgx.BeginFunc(ctx, p.store.pool, func(tx pgx.Tx) error {
		if _, err := p.lock(ctx, tx); !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		if _, err := tx.Exec(ctx, p.Table+";"+p.Indexes); err != nil {
			return err
		}
		// Version 0 has the table rebuilt, which is faster than catching up, if the log has begun without it.
		_, err := tx.Exec(ctx, `INSERT INTO projections (name, version) VALUES ($1, CASE WHEN `+lastPosition+` = 0 THEN $2 ELSE 0 END)`, p.Name, p.Version)
		return err
	})
}
