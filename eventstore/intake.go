package eventstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"
)

const (
	// An intake that has been given nothing for this long is taken to have no backlog.
	quietFor = 2 * time.Second
	// What an event that is on its way is given to arrive, here or in another process.
	transitTime = 250 * time.Millisecond
)

// ErrPaused means that an operator holds the intake. Try again.
var ErrPaused = errors.New("the intake is paused")

// An Intake hands a consumer's reactions the events that reach it from outside Postgres, such as over
// a broker. They may come twice and in any order, so it moves no checkpoint, and each reaction must be
// idempotent by its own streams. It shares its dead letters, and its pause, with the relays that it stands in for.
type Intake struct {
	consumer *Store
	relays   map[string]*Relay // by source; they are never run
	strays   *Relay            // whose dead letters are the messages that are no events

	mu        sync.Mutex
	connected bool      // to the sender
	busy      bool      // with a delivery that has yet to succeed
	lastWork  time.Time // the end of the last one
	reached   time.Time // its oldest event
	behindAt  time.Time // as last stored
}

// NewIntake registers the intake "via-to-consumer", and a relay for each source that has reactions.
func NewIntake(ctx context.Context, via string, consumer *Store, reactions map[string][]Reaction) (_ *Intake, err error) {
	in := &Intake{consumer: consumer, relays: map[string]*Relay{}}
	for source := range reactions {
		if in.relays[source], err = in.register(ctx, source, reactions[source]); err != nil {
			return nil, err
		}
	}
	in.strays, err = in.register(ctx, via, nil)
	return in, err
}

func (in *Intake) register(ctx context.Context, source string, reactions []Reaction) (*Relay, error) {
	c, err := registerCheckpoint(ctx, source, &in.consumer.home)
	if err != nil {
		return nil, err
	}
	r, err := relayFrom(c, in.consumer, reactions)
	if err == nil {
		r.intake = in
	}
	return r, err
}

// Relays returns the relays that the intake stands in for. They can list and retry
// their dead letters and be drained, and nothing else.
func (in *Intake) Relays() []*Relay {
	return slices.SortedFunc(maps.Values(in.relays), func(a, b *Relay) int { return cmp.Compare(a.name, b.name) })
}

// SetConnected says whether the sender can reach the intake. Silence means nothing while it cannot.
func (in *Intake) SetConnected(connected bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.connected, in.lastWork = connected, time.Now()
}

// Hears reports whether there is a reaction to the source's events of that type.
func (in *Intake) Hears(source, eventType string) bool {
	return in.relays[source] != nil && in.relays[source].reactions[eventType].react != nil
}

// Check returns an error if a record from outside is not fit to be delivered or parked.
func (r *Record) Check() error {
	if !jsontext.Value(r.Data).IsValid() {
		return errors.New("its payload is not JSON")
	}
	return cmp.Or(r.Metadata.check(), checkName("stream", r.Stream))
}

// Deliver returns nil once each record, by source, has had its effect or is a dead letter.
// Otherwise there is an outage or a pause, and any part may have been delivered.
// The intake must hear the records, which must pass [Record.Check]. Calls must not overlap.
func (in *Intake) Deliver(ctx context.Context, records map[string][]*Record) error {
	if len(records) == 0 {
		return nil
	}
	oldest := oldestOf(records)
	if err := in.begin(ctx, oldest); err != nil {
		return err
	}
	var delivering errgroup.Group // at once, so that they share a commit
	for source, all := range records {
		delivering.Go(func() error { return in.relays[source].deliver(all, Mark{}) })
	}
	if err := delivering.Wait(); err != nil {
		return pausedIfRewound(err)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.busy, in.lastWork, in.reached = false, time.Now(), oldest
	return nil
}

func oldestOf(records map[string][]*Record) time.Time {
	oldest := time.Now()
	for _, all := range records {
		for _, r := range all {
			if !r.RecordedAt.IsZero() && r.RecordedAt.Before(oldest) { // a sender may give no time
				oldest = r.RecordedAt
			}
		}
	}
	return oldest
}

func pausedIfRewound(err error) error {
	if errors.Is(err, errRewind) {
		return ErrPaused
	}
	return err
}

// begin notes that there is work, and stores now and then that it is part of a backlog.
func (in *Intake) begin(ctx context.Context, oldest time.Time) error {
	in.mu.Lock()
	in.busy = true
	in.mu.Unlock()
	if time.Since(oldest) < behindAfter || time.Since(in.behindAt) < behindAfter {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	err := in.consumer.execLocked(ctx, "log", `UPDATE checkpoints SET behind_at = now() WHERE name = $1`, in.Name())
	if err == nil {
		in.behindAt = time.Now()
	}
	return err
}

// drain returns once the intake has come to events that are newer than the call, or has fallen quiet.
// That is a guess: only the sender knows what is waiting.
func (in *Intake) drain(ctx context.Context) error {
	for start := time.Now(); ; {
		in.mu.Lock()
		drained := in.reached.After(start) || in.connected && !in.busy && time.Since(in.lastWork) > quietFor && time.Since(start) > transitTime
		in.mu.Unlock()
		if drained || !sleep(ctx, drainInterval) {
			return ctx.Err()
		}
	}
}

// Name returns "via-to-consumer".
func (in *Intake) Name() string { return in.strays.name }

func (in *Intake) names() []string {
	names := []string{in.Name()}
	for _, r := range in.relays {
		names = append(names, r.name)
	}
	return names
}

// Status returns how the intake stands. It has no position and no lag: only the sender knows what is waiting.
func (in *Intake) Status(ctx context.Context) (Status, error) {
	status := Status{Name: in.Name(), Kind: KindRelay, Source: in.strays.Source(), Consumer: in.consumer.name}
	err := in.consumer.pool.QueryRow(ctx, `
		SELECT bool_or(paused), sum(duplicates), (SELECT count(DISTINCT (relay, correlation_id)) FROM dead_letters WHERE relay = ANY ($1))
		FROM checkpoints WHERE name = ANY ($1)`, in.names()).Scan(&status.Paused, &status.Duplicates, &status.DeadLetters)
	if err != nil {
		return status, fmt.Errorf("intake %s: %w", in.Name(), in.consumer.unavailable(err))
	}
	return status, nil
}

// SetPaused holds or releases the intake. Its events wait with their sender.
func (in *Intake) SetPaused(ctx context.Context, paused bool) error {
	return in.consumer.execLocked(ctx, "log", `UPDATE checkpoints SET paused = $2, revision = revision + 1 WHERE name = ANY ($1)`, in.names(), paused)
}
