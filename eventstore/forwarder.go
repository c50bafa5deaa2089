package eventstore

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// An event that has waited this long for a forwarder or an intake is part of a backlog.
const behindAfter = 10 * time.Second

// An Outlet is somewhere outside Postgres, such as a broker, to which a log's events are sent.
type Outlet struct {
	// Name identifies the checkpoint: under another name, all is sent again.
	Name string
	// Events holds a zero value of each type that Send wants.
	Events []Event
	// Send returns nil only once the records are safe with their receiver.
	// After an error or a crash it gets them again.
	Send func(context.Context, []*Record) error
}

// A Forwarder hands a log's events to an [Outlet], in order and at least once. Its checkpoint is in
// the log's own database. Any number of processes may run it: they take turns, so none repeats another.
type Forwarder struct {
	*checkpoint
	outlet Outlet
}

// NewForwarder registers the forwarder "source-to-outlet"; a new one starts at the first event.
func NewForwarder(ctx context.Context, source *Store, outlet Outlet) (*Forwarder, error) {
	c, err := newCheckpoint(ctx, source, &home{outlet.Name, source.pool})
	if err != nil {
		return nil, err
	}
	return &Forwarder{c, outlet}, nil
}

// SetPaused holds or releases the forwarder. Its events wait in the log.
func (f *Forwarder) SetPaused(ctx context.Context, paused bool) error {
	return f.source.execLocked(ctx, f.Name(), `UPDATE checkpoints SET paused = $2 WHERE name = $1`, f.Name(), paused)
}

// Run follows the log until ctx ends. An outage of either side is retried for ever.
func (f *Forwarder) Run(ctx context.Context) { f.follow(ctx, f.step) }

// step sends the next page. It holds the forwarder's lock meanwhile, which stops no writer.
func (f *Forwarder) step(ctx context.Context) (int64, time.Duration, error) {
	source := f.source
	if err := source.Halted(); err != nil {
		return 0, 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	position, err := inTransaction(ctx, source.pool, func(tx pgx.Tx) (int64, error) {
		in, err := f.lock(ctx, tx)
		switch head := source.tail.head(); {
		case err != nil || in.Position >= head:
			return in.Position, err
		case in.paused:
			return 0, errPaused
		default:
			return f.send(ctx, tx, in.Position, head)
		}
	})
	return position, 0, err
}

func (f *Forwarder) lock(ctx context.Context, tx pgx.Tx) (in inbox, err error) {
	var queue pgx.Batch
	queue.Queue(`SELECT take_lock($1)`, f.Name())
	queue.Queue(`SELECT position, paused FROM checkpoints WHERE name = $1`, f.Name()).QueryRow(func(row pgx.Row) error {
		return row.Scan(&in.Position, &in.paused)
	})
	err = tx.SendBatch(ctx, &queue).Close()
	return in, err
}

func (f *Forwarder) send(ctx context.Context, tx pgx.Tx, after, head int64) (int64, error) {
	p, err := f.source.fetch(ctx, tx, Query{After: after, Batch: maxDelivery}, head)
	if err != nil {
		return 0, err
	}
	oldest, to := p.records[0].RecordedAt, p.records[len(p.records)-1].mark()
	if wanted := slices.DeleteFunc(p.records, func(r *Record) bool { return named(f.outlet.Events, r.Type) == nil }); len(wanted) > 0 {
		if err := guard(func() error { return f.outlet.Send(ctx, wanted) }); err != nil {
			return 0, err
		}
	}
	_, err = tx.Exec(ctx, `UPDATE checkpoints SET position = $2, hash = $3, behind_at = CASE WHEN $4 THEN now() ELSE behind_at END WHERE name = $1`,
		f.Name(), to.Position, to.Hash[:], time.Since(oldest) > behindAfter)
	return to.Position, err
}
