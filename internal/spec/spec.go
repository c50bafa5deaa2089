// Package spec lets a test state an aggregate's rule in one line: given events, when a rule, then
// exactly these events or this refusal. Along the way it checks what the store relies on:
// nothing mutates a state, and every event belongs to its stream and survives being stored.
package spec

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
)

// A Rule decides on a state.
type Rule[S any] func(S) ([]events.Event, error)

// A Scenario is an aggregate with a history.
type Scenario[S any] struct {
	State S

	t      testing.TB
	known  []events.Event
	evolve func(S, events.Event) S
}

// For returns the "given" of an aggregate, which folds a history into a scenario.
func For[S any](t testing.TB, known []events.Event, evolve func(S, events.Event) S) func(...events.Event) Scenario[S] {
	return func(history ...events.Event) Scenario[S] {
		t.Helper()
		return Scenario[S]{t: t, known: known, evolve: evolve}.And(history...)
	}
}

// And returns the scenario with more history.
func (s Scenario[S]) And(history ...events.Event) Scenario[S] {
	s.t.Helper()
	for _, event := range history {
		if !slices.ContainsFunc(s.known, func(e events.Event) bool { return reflect.TypeOf(e) == reflect.TypeOf(event) }) {
			s.t.Errorf("%T is not among the aggregate's events", event)
		}
		s.storable(event)
		before, stored := s.State, s.encode(s.State)
		s.State = s.evolve(before, event)
		if !bytes.Equal(stored, s.encode(before)) {
			s.t.Errorf("evolving by %T mutated the earlier state", event)
		}
	}
	return s
}

// Is expects the state.
func (s Scenario[S]) Is(want S) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.State); diff != "" {
		s.t.Errorf("state (-want +got):\n%s", diff)
	}
}

// When runs the rule.
func (s Scenario[S]) When(rule Rule[S]) Outcome {
	s.t.Helper()
	stored := s.encode(s.State)
	decided, err := rule(s.State)
	if !bytes.Equal(stored, s.encode(s.State)) {
		s.t.Errorf("the rule mutated the state")
	}
	s.And(decided...)
	return Outcome{s.t, decided, err}
}

func (s Scenario[S]) storable(event events.Event) {
	s.t.Helper()
	read := reflect.New(reflect.TypeOf(event))
	if err := json.Unmarshal(s.encode(event), read.Interface()); err != nil {
		s.t.Errorf("%T cannot be read back: %v", event, err)
	} else if diff := cmp.Diff(event, read.Elem().Interface()); diff != "" {
		s.t.Errorf("%T changes when stored (-written +read):\n%s", event, diff)
	}
}

func (s Scenario[S]) encode(v any) []byte {
	s.t.Helper()
	data, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		s.t.Errorf("%T cannot be stored: %v", v, err)
	}
	return data
}

// An Outcome is what a rule decided.
type Outcome struct {
	t       testing.TB
	decided []events.Event
	err     error
}

// Then expects exactly these events, in this order.
func (o Outcome) Then(want ...events.Event) {
	o.t.Helper()
	if o.err != nil {
		o.t.Errorf("refused: %v", o.err)
	} else if diff := cmp.Diff(want, o.decided); diff != "" {
		o.t.Errorf("events (-want +got):\n%s", diff)
	}
}

// ThenNothing expects neither an event nor a refusal.
func (o Outcome) ThenNothing() {
	o.t.Helper()
	o.Then()
}

// ThenRefused expects a refusal and no event. The field is empty if none is to blame.
func (o Outcome) ThenRefused(code refusal.Code, field string) {
	o.t.Helper()
	if len(o.decided) > 0 {
		o.t.Errorf("decided %+v, want no event", o.decided)
	}
	Refused(o.t, o.err, code, field)
}

// Refused expects err to be a refusal with the code and field, and a message.
func Refused(t testing.TB, err error, code refusal.Code, field string) {
	t.Helper()
	if got, ok := errors.AsType[*refusal.Error](err); !ok || got.Code != code || got.Field != field || got.Message == "" {
		t.Errorf("got %#v, want the refusal %s of field %q", err, code, field)
	}
}
