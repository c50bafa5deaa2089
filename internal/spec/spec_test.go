package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/internal/spec"
)

type (
	counted struct{ N int }
	erased  struct{}
	foreign struct{}
	lossy   struct {
		N int `json:"-"`
	}
)

func (counted) EventType() string { return "Counted" }
func (erased) EventType() string  { return "Erased" }
func (foreign) EventType() string { return "Foreign" }
func (lossy) EventType() string   { return "Lossy" }

func evolve(counts []int, event events.Event) []int {
	if e, ok := event.(counted); ok {
		return []int{e.N}
	}
	clear(counts)
	return counts
}

func decide(err error, decided ...events.Event) spec.Rule[[]int] {
	return func([]int) ([]events.Event, error) { return decided, err }
}

type recorder struct {
	testing.TB
	complaints strings.Builder
}

func (r *recorder) Errorf(format string, args ...any) { fmt.Fprintf(&r.complaints, format, args...) }

func TestEveryBreachIsReported(t *testing.T) {
	type scenario = spec.Scenario[[]int]
	one, two, no := counted{1}, counted{2}, refusal.OfField(refusal.Invalid, "n", "no")
	mutate := func(counts []int) ([]events.Event, error) { clear(counts); return nil, nil }
	for complaint, run := range map[string]func(scenario){
		"events (-want":       func(s scenario) { s.When(decide(nil, one, two)).Then(two, one) },
		"state (-want":        func(s scenario) { s.Is([]int{2}) },
		"refused: n: no":      func(s scenario) { s.When(decide(no)).ThenNothing() },
		"refusal not_found":   func(s scenario) { s.When(decide(no)).ThenRefused(refusal.NotFound, "n") },
		`of field "m"`:        func(s scenario) { s.When(decide(no)).ThenRefused(refusal.Invalid, "m") },
		"got <nil>":           func(s scenario) { s.When(decide(nil)).ThenRefused(refusal.Invalid, "n") },
		"want no event":       func(s scenario) { s.When(decide(no, one)).ThenRefused(refusal.Invalid, "n") },
		"is not among":        func(s scenario) { s.When(decide(nil, foreign{})) },
		"changes when stored": func(s scenario) { s.When(decide(nil, lossy{1})) },
		"mutated the earlier": func(s scenario) { s.And(erased{}) },
		"the rule mutated":    func(s scenario) { s.When(mutate) },
	} {
		r := &recorder{TB: t}
		run(spec.For(r, []events.Event{counted{}, erased{}, lossy{}}, evolve)(one))
		if got := r.complaints.String(); !strings.Contains(got, complaint) {
			t.Errorf("reported %q, want %q in it", got, complaint)
		}
	}
}
