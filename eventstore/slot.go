package eventstore

import (
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
)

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
	err := guard(func() error { return json.Unmarshal(snapshot, &state, json.RejectUnknownMembers(true)) })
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
	var data []byte
	err := guard(func() (err error) {
		data, err = json.Marshal(s.state, json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true))
		return err
	})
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
