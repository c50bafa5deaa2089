package chaos

import (
	"fmt"
	"strings"
	"sync"
)

// A kind is something that a run counts.
type kind string

const (
	lockedFreeze kind = "replica frozen until its lock was taken"
	cut          kind = "database connections cut"
	freeze       kind = "replica frozen briefly"
	kill         kind = "replica killed"
	crash        kind = "Postgres crashed"

	completed         kind = "completed"
	outOfStock        kind = "out_of_stock"
	insufficientFunds kind = "insufficient_funds"
	limitExceeded     kind = "limit_exceeded"
	shipmentFailed    kind = "shipment_failed"
	cancelled         kind = "cancelled"
	timedOut          kind = "timed_out"

	placed     kind = "order placed"
	dispatched kind = "parcel dispatched"
	deposited  kind = "deposit"
	received   kind = "receipt"
	sold       kind = "sale"
	returned   kind = "return"
	refused    kind = "refusal"
	invoiced   kind = "invoice read"

	unanswered kind = "after no answer"
	turnedAway kind = "after 503"
	replayed   kind = "after an answer, on the other replica"
	recovered  kind = "found done, though never acknowledged"
)

// groups has every kind. Each must occur in every run.
var groups = []struct {
	name  string
	kinds []kind
}{
	{"faults", []kind{kill, freeze, lockedFreeze, crash, cut}},
	{"orders", []kind{completed, outOfStock, insufficientFunds, limitExceeded, shipmentFailed, cancelled, timedOut}},
	{"acknowledged", []kind{placed, dispatched, deposited, received, sold, returned, refused, invoiced}},
	{"repeats", []kind{unanswered, turnedAway, replayed, recovered}},
}

type tally struct {
	mu     sync.Mutex
	counts map[kind]int
}

func (t *tally) add(k kind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[kind]int{}
	}
	t.counts[k]++
}

func (t *tally) of(kinds ...kind) (sum int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, k := range kinds {
		sum += t.counts[k]
	}
	return sum
}

func (t *tally) String() string {
	var text strings.Builder
	for _, group := range groups {
		fmt.Fprintf(&text, "%-44s%8d\n", group.name, t.of(group.kinds...))
		for _, k := range group.kinds {
			fmt.Fprintf(&text, "  %-42s%8d\n", k, t.of(k))
		}
	}
	return text.String()
}
