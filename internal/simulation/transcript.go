package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/payment"
	"example.com/till/eventstore"
)

// A step is an action and what came of it. Forked worlds share the steps behind them.
type step struct {
	previous *step
	action
	elapsed time.Duration
	facts   []eventstore.Fact
	err     error
}

// A Result is how a run went.
type Result struct {
	// Broken is the first rule that did not hold, or "".
	Broken string
	last   *step
}

func (w *world) result() Result { return Result{w.broken, w.last} }

// Transcript tells each step with the events that it caused, up to the one that broke a rule.
func (r Result) Transcript() string {
	var steps []*step
	for s := r.last; s != nil; s = s.previous {
		steps = append(steps, s)
	}
	slices.Reverse(steps)
	var text strings.Builder
	for i, s := range steps {
		fmt.Fprintf(&text, "%3d %7v %-9v %s %s\n", i+1, s.elapsed, s.at, s.verb, describe(s.about))
		for _, fact := range s.facts {
			fmt.Fprintf(&text, "%24s %s: %s %.120s\n", "+", fact.Stream, fact.Type, strings.ReplaceAll(string(fact.Data), `"`, ""))
		}
		if s.err != nil {
			fmt.Fprintf(&text, "%24s %v\n", "!", s.err)
		}
	}
	return text.String()
}

func describe(about any) string {
	switch a := about.(type) {
	case *eventstore.Record:
		return a.Type + " of " + a.Stream
	case order.Request:
		return a.ID + " for " + a.Customer + describeLines(a.Lines)
	case payment.Request:
		return a.ID + " of " + a.Order + describeLines(a.Lines)
	}
	return fmt.Sprint(about)
}

func describeLines(lines []events.Wanted) (text string) {
	for _, line := range lines {
		text += fmt.Sprintf(", %v %s", line.Quantity, line.SKU)
	}
	return text
}
