package eventstore

import (
	"cmp"
	"context"
)

// An Aggregate says how the streams named "Name-id" fold into a state, starting from the zero S.
type Aggregate[S any] struct {
	Name string // without a "-"
	// Events holds a zero value of every type that the streams may contain.
	Events []Event
	// Evolve must not change what its arguments point to: undoing a batch is dropping a value.
	Evolve func(S, Event) S
	// Snapshot, if above 0, has the state of long streams stored as JSON.
	// Raise it when S or Evolve changes, and older snapshots are ignored.
	Snapshot int
}

// Stream returns the name of the stream with the id.
func (a *Aggregate[S]) Stream(id string) string { return a.Name + "-" + id }

// Load names a stream that the command's decision needs.
func (a *Aggregate[S]) Load(tx *Tx, id string) Stream[S] {
	return Stream[S]{tx, tx.name(a, a.Name, id)}
}

// Get returns the current state of each id, in order; the zero S for a stream that has no events.
// It reads the database directly, and so leaves the store's writer and cache alone.
func (a *Aggregate[S]) Get(ctx context.Context, store *Store, ids ...string) ([]S, error) {
	slots := make([]*slot, len(ids))
	for i, id := range ids {
		slots[i] = newSlot(a, a.Stream(id))
	}
	if err := load(ctx, store.pool, slots); err != nil {
		return nil, store.classify(err)
	}
	states := make([]S, len(ids))
	for i, s := range slots {
		if s.err != nil {
			return nil, s.err
		}
		states[i] = s.state.(S)
	}
	return states, nil
}

// Latest returns the current state of one stream, and its version.
func (a *Aggregate[S]) Latest(ctx context.Context, store *Store, id string) (state S, version int64, err error) {
	s := newSlot(a, a.Stream(id))
	err = load(ctx, store.pool, []*slot{s})
	return s.state.(S), s.version, cmp.Or(store.classify(err), s.err)
}

// A Stream is one aggregate inside a command. Its methods may be called only by the decision.
type Stream[S any] struct {
	tx   *Tx
	slot *slot
}

// State returns the state after every event so far, this decision's included.
func (s Stream[S]) State() S {
	s.tx.mustBeDeciding()
	return s.slot.state.(S)
}

// Version returns the number of events so far. A command that wants to append only to
// a version that its caller saw compares the two, and refuses if they differ.
func (s Stream[S]) Version() int64 {
	s.tx.mustBeDeciding()
	return s.slot.version
}

// Append adds events. If one cannot be stored, the whole command fails.
func (s Stream[S]) Append(events ...Event) {
	s.tx.mustBeDeciding()
	for _, event := range events {
		s.tx.append(s.slot, event)
	}
}

// Apply takes the two results of a rule: it appends the events, or returns the refusal.
func (s Stream[S]) Apply(events []Event, refusal error) error {
	if refusal == nil {
		s.Append(events...)
	}
	return refusal
}
