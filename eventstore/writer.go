package eventstore

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/internal/database"
)

const (
	maxQueued    = 8192 // commands
	batchTimeout = 15 * time.Second
	maxYield     = time.Millisecond
	// For this long after another process wrote, the writer locks the log before it decides.
	// Two writers that only raced would keep throwing away each other's work.
	contentionWindow = 500 * time.Millisecond
)

var errConflict = errors.New("another process wrote first")

// A writer is a store's one goroutine that appends. It takes whatever is waiting,
// and never waits for more.
type writer struct {
	store      *Store
	pool       *pgxpool.Pool // of one connection, which readers cannot take
	commands   chan *ticket
	deliveries chan *ticket // apart, so that a flood of commands cannot shut out the relays
	stopped    chan struct{}
	onCommit   func([]Committed)
	conflicts  atomic.Int64

	head      Mark
	headTime  time.Time
	sealed    time.Time
	cache     *cache
	streaks   streaks
	inboxes   map[string]inbox
	stale     bool // the database may be ahead of all the above
	contended time.Time

	// Reused from batch to batch.
	scratch scratch
	buffer  bytes.Buffer
}

type ticket struct {
	job  job
	err  error
	done chan struct{}
}

// submit waits for the job's outcome, since the job may write to what its caller goes on to read.
func (w *writer) submit(j job, queue chan<- *ticket) error {
	return w.submitUntil(context.Background(), queue, j)
}

func (w *writer) submitUntil(ctx context.Context, queue chan<- *ticket, j job) error {
	t := &ticket{job: j, done: make(chan struct{})}
	select {
	case queue <- t:
	case <-w.stopped:
		return errClosed
	default:
		return ErrOverloaded
	}
	select {
	case <-t.done:
		return t.err
	case <-ctx.Done():
		return w.store.unavailable(ctx.Err())
	case <-w.stopped:
		return errClosed
	}
}

func (w *writer) run(ctx context.Context) {
	defer close(w.stopped)
	w.connect(ctx)
	var waiting []*ticket
	for ctx.Err() == nil {
		if len(waiting) == 0 {
			select {
			case t := <-w.deliveries:
				waiting = append(waiting, t)
			case t := <-w.commands:
				waiting = append(waiting, t)
			case <-ctx.Done():
				return
			}
		}
		for len(w.deliveries) > 0 {
			waiting = append(waiting, <-w.deliveries)
		}
		for len(w.commands) > 0 && len(waiting) < maxQueued {
			waiting = append(waiting, <-w.commands)
		}
		answered := w.runOnce(ctx, waiting)
		if waiting = slices.Delete(waiting, 0, answered); answered > 1 && len(waiting) == 0 {
			w.letCallersReturn()
		}
	}
}

// letCallersReturn yields while commands keep coming, or the first to come back would get a commit of its own.
func (w *writer) letCallersReturn() {
	for start, queued := time.Now(), -1; queued < len(w.commands) && time.Since(start) < maxYield; runtime.Gosched() {
		queued = len(w.commands)
	}
}

// connect spares the first command that wait. It leaves any failure for that command to meet and report.
func (w *writer) connect(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = w.pool.Ping(ctx)
}

// runOnce commits a batch of the first tickets, answers them and returns how many they were.
func (w *writer) runOnce(ctx context.Context, tickets []*ticket) int {
	n, err := w.commit(ctx, tickets)
	if database.IsRejection(err) && n > 1 { // find the job that Postgres objects to
		half := w.runOnce(ctx, tickets[:n/2])
		return half + w.runOnce(ctx, tickets[half:n])
	}
	if err != nil && !database.IsRejection(err) {
		n, err = len(tickets), w.store.unavailable(err)
	}
	for _, t := range tickets[:n] {
		if err != nil {
			t.err = err
		}
		close(t.done)
	}
	return n
}

func (w *writer) commit(ctx context.Context, tickets []*ticket) (n int, err error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	conn, err := w.pool.Acquire(ctx)
	if err != nil {
		return len(tickets), err
	}
	defer conn.Release() // which closes a connection that a failure left in a transaction
	defer w.cache.trim()
	for {
		n, err = w.attempt(ctx, conn.Conn(), tickets)
		w.stale = err != nil
		if errors.Is(err, errConflict) {
			w.conflicts.Add(1)
		} else if !errors.Is(err, errNotNew) {
			return n, err
		}
	}
}

// attempt decides as many tickets as fit a batch, and stores the outcome.
func (w *writer) attempt(ctx context.Context, conn *pgx.Conn, tickets []*ticket) (int, error) {
	if err := w.store.Halted(); err != nil {
		return len(tickets), err
	}
	locked := w.stale || time.Since(w.contended) < contentionWindow || w.store.tail.head() > w.head.Position
	if locked {
		if err := w.lockAndCatchUp(ctx, conn); err != nil {
			return len(tickets), err
		}
	}
	b := w.newBatch()
	defer func() { w.scratch = b.emptied() }()
	for _, t := range tickets {
		t.err = t.job.prepare(b)
	}
	if err := b.load(ctx, conn, !locked); err != nil {
		return len(tickets), err
	}
	n, rewinds := b.stageAll(tickets)
	if rewinds && !locked { // the checkpoints at hand may be old, and nothing else would show it
		b.revert(0)
		return n, errConflict
	}
	if err := w.append(ctx, conn, b, locked); err != nil {
		b.revert(0)
		return n, err
	}
	w.advance(b)
	return n, nil
}

func (w *writer) newBatch() *batch {
	now := slices.MaxFunc([]time.Time{time.Now().Truncate(time.Microsecond), w.headTime, w.sealed}, time.Time.Compare).UTC()
	return &batch{now: now, cache: w.cache, streaks: w.streaks, inboxes: w.inboxes, scratch: w.scratch}
}

// advance takes in a batch that is now durable.
func (w *writer) advance(b *batch) {
	for _, s := range b.guessed {
		w.cache.add(s)
		w.streaks.learn(s.folder, true)
	}
	for _, m := range b.moves {
		w.inboxes[m.relay] = m.apply(w.inboxes[m.relay])
	}
	if len(b.records) > 0 {
		w.head, w.headTime = lastOf(b.records).mark(), b.now
		w.store.tail.add(slices.Clone(b.records), true)
		if w.onCommit != nil {
			b.report(w.onCommit)
		}
	}
}
