package eventstore

import (
	"context"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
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
	return Stream[S]{tx, tx.name(a, a.Stream(id), id)}
}

// Get returns the current state of each id, in order; the zero S for a stream that has no events.
// It reads the database directly, and so leaves the store's writer and cache alone.
func (a *Aggregate[S]) Get(ctx context.Context, store *Store, ids ...string) ([]S, error) {
	slots := make([]*slot, len(ids))
	for i, id := range ids {
		slots[i] = newSlot(a, a.Stream(id))
	}
	if err := load(ctx, store.pool, slots); err != nil {
		return nil, err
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

// A folder is an Aggregate without its type parameter, as the writer needs it.
type folder interface {
	known() []Event
	initial() any
	fold(state any, event Event) any
	revision() int
	restore(snapshot []byte) (any, error)
}

func (a *Aggregate[S]) known() []Event { return a.Events }
func (a *Aggregate[S]) revision() int  { return a.Snapshot }
func (a *Aggregate[S]) initial() any   { return *new(S) }

func (a *Aggregate[S]) fold(state any, event Event) any { return a.Evolve(state.(S), event) }

func (a *Aggregate[S]) restore(snapshot []byte) (any, error) {
	var state S
	err := json.Unmarshal(snapshot, &state, json.RejectUnknownMembers(true))
	return state, err
}

// A slot is one stream's state at a version.
type slot struct {
	stream  string
	folder  folder
	state   any
	version int64
	weight  int
	err     error // why the stream cannot be folded
}

const slotWeight = 400

func newSlot(f folder, stream string) *slot {
	return &slot{stream: stream, folder: f, state: f.initial(), weight: slotWeight, err: checkName("stream name", stream)}
}

// replay folds in a stored record, unless the state includes it already.
func (s *slot) replay(r *Record) {
	if s.err != nil || r.Version <= s.version {
		return
	}
	s.err = guard(func() error {
		if r.Version != s.version+1 {
			return fmt.Errorf("event %d of %s is missing", s.version+1, s.stream)
		}
		event, err := r.Decode(s.folder.known()...)
		if err == nil {
			s.advance(event, r)
		}
		return err
	})
}

func (s *slot) advance(event Event, r *Record) {
	s.state, s.version = s.folder.fold(s.state, event), r.Version
	s.weight = max(s.weight, r.weight())
}

// snapshot returns the state as JSON, or nil if that would not read back as the same state.
func (s *slot) snapshot() []byte {
	data, err := json.Marshal(s.state, json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true))
	if err != nil {
		return nil
	}
	if restored, err := s.folder.restore(data); err != nil || !reflect.DeepEqual(restored, s.state) {
		return nil
	}
	return data
}

// guard turns a panic in the program's own rules into an error.
func guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return run()
}
