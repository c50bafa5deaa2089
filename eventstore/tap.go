package eventstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A tap rests after each round, so that a busy log costs it few commits.
const (
	tapRest     = 50 * time.Millisecond
	idleTapRest = time.Second // while its sink wants nothing
)

// A Sink is plain tables, in a database that keeps no log, which are filled from a log.
type Sink struct {
	// Name identifies the consumer, and so must never change.
	Name string
	// DB must have had migrations.Store applied, for the checkpoints and the locks.
	DB *pgxpool.Pool
	// Events holds a zero value of each type that Apply wants.
	Events []Event
	// Wanted reports whether the events committed so far matter. If not, they are passed over unread.
	Wanted func(context.Context) (bool, error)
	// Apply queues the statements that the facts call for. It may be called again with the same
	// facts, but only one call's statements are committed.
	Apply func(context.Context, *pgx.Batch, []Fact) error
	// Applied is called once this process has committed such statements.
	Applied func()
}

// A Tap is a relay into a [Sink]: it hands over each event once and in order, and any number of
// processes may run it. It parks nothing, so an event that always fails holds it up.
type Tap struct {
	*checkpoint
	sink Sink
}

// NewTap registers the tap "source-to-sink"; a new one starts at the first event.
func NewTap(ctx context.Context, source *Store, sink Sink) (*Tap, error) {
	c, err := newCheckpoint(ctx, source, &home{sink.Name, sink.DB})
	if err != nil {
		return nil, err
	}
	return &Tap{c, sink}, nil
}

// Run follows the log until ctx ends. An outage of either side is retried for ever.
func (t *Tap) Run(ctx context.Context) { t.follow(ctx, t.step) }

// step handles the next page. It returns a position that the checkpoint has reached, and how long to rest.
func (t *Tap) step(ctx context.Context) (int64, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	reach, _ := t.source.tail.watch() // before the sink is asked, so that its answer covers all of this
	in, err := t.stored(ctx)
	switch {
	case err != nil || in.Position >= reach.seen.Position:
		return in.Position, tapRest, err
	case in.paused:
		return 0, 0, errPaused
	}
	wanted, err := t.sink.Wanted(ctx)
	if err != nil {
		return 0, 0, err
	}
	if !wanted {
		position, err := t.commit(ctx, in, reach.seen, &pgx.Batch{})
		return position, idleTapRest, err
	}
	position, err := t.apply(ctx, in, reach.seen.Position)
	if position < reach.seen.Position {
		return position, 0, err
	}
	return position, tapRest, err
}

func (t *Tap) apply(ctx context.Context, from inbox, head int64) (int64, error) {
	source := t.source
	p, err := source.fetch(ctx, source.pool, Query{After: from.Position}, head)
	if err != nil {
		return 0, err
	}
	var queue pgx.Batch
	err = guard(func() error {
		facts, err := factsAmong(p.records, t.sink.Events)
		if err != nil || len(facts) == 0 {
			return err
		}
		return t.sink.Apply(ctx, &queue, facts)
	})
	if err != nil {
		return 0, err
	}
	return t.commit(ctx, from, p.records[len(p.records)-1].mark(), &queue)
}

func factsAmong(records []*Record, known []Event) (facts []Fact, _ error) {
	for _, r := range records {
		if named(known, r.Type) == nil {
			continue
		}
		event, err := r.Decode(known...)
		if err != nil {
			return nil, err
		}
		facts = append(facts, Fact{r, event})
	}
	return facts, nil
}

// commit moves the checkpoint and runs the statements, unless another process or a pause came first.
func (t *Tap) commit(ctx context.Context, from inbox, to Mark, statements *pgx.Batch) (int64, error) {
	moved, err := inTransaction(ctx, t.keeper.pool, func(tx pgx.Tx) (bool, error) {
		if _, err := tx.Exec(ctx, `SELECT take_lock('log')`); err != nil {
			return false, err
		}
		set, err := tx.Exec(ctx, `UPDATE checkpoints SET position = $3, hash = $4, revision = revision + 1 WHERE name = $1 AND revision = $2`,
			t.Name(), from.revision, to.Position, to.Hash[:])
		if err != nil || set.RowsAffected() == 0 {
			return false, err
		}
		return true, tx.SendBatch(ctx, statements).Close()
	})
	if err != nil || !moved {
		return from.Position, err
	}
	if statements.Len() > 0 {
		t.sink.Applied()
	}
	return to.Position, nil
}
