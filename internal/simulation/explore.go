package simulation

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
)

// A Scenario is one order, and what others may do meanwhile.
type Scenario struct {
	Name      string
	stock     value.Quantity // of each product
	balance   value.Amount
	lines     []events.Wanted
	meanwhile []action // at any time and any number of times, besides cancelling, forcing and the deadline
}

const (
	theOrder  = "o1"
	maxStates = 1_000_000 // the rules allow far fewer, so this many have no end
)

// Scenarios returns an order for each way that the saga can go.
func Scenarios() []Scenario {
	of := func(sku string, quantity value.Quantity) events.Wanted {
		return events.Wanted{SKU: sku, Quantity: quantity}
	}
	gem, mug := of("gem", unit), of("mug", unit)
	returnPart := giveBack(payment.Request{ID: "part", Order: theOrder, Lines: []events.Wanted{of("gold", unit/4)}, Restock: true})
	returnRest := giveBack(payment.Request{ID: "rest", Order: theOrder})
	return []Scenario{
		{"instant, sold and returned", 5 * unit, 50_00, []events.Wanted{of("gold", unit)}, []action{returnPart, returnRest, sell("sale", "ann", "gold", unit/4)}},
		{"manual", 5 * unit, 50_00, []events.Wanted{mug, of("ticket", unit)}, []action{dispatch(theOrder), failShipment(theOrder), returnRest}},
		{"money comes late", 5 * unit, 1_00, []events.Wanted{gem}, []action{deposit("late", "ann", 5_00)}},
		{"stock comes late", unit / 4, 50_00, []events.Wanted{gem}, []action{receive("late", "gem", unit)}},
		{"above the customer's limit", 5 * unit, 50_00, []events.Wanted{of("ticket", 3*unit)}, nil},
		{"above the order limit", 5 * unit, 50_00, []events.Wanted{of("mug", 3*unit)}, nil},
	}
}

// A fingerprint stands for a state: each stream's events, and which messages have arrived.
type fingerprint [sha256.Size]byte

func (f fingerprint) with(what string, at service, r *eventstore.Record) fingerprint {
	sum := sha256.Sum256(fmt.Appendln(nil, what, at, r.Stream, r.Version, r.Type, string(r.Data)))
	subtle.XORBytes(f[:], f[:], sum[:]) // so that the order of arrival makes no difference
	return f
}

type state struct {
	*world
	fingerprint
}

// Explore tries every step from every state that the order can reach, duplicates included, and returns
// how many states those are. It goes breadth first, so a failure's transcript is as short as can be.
func (s Scenario) Explore(reached Outcomes) (states int, _ Result) {
	actions := append([]action{cancel(theOrder), force(theOrder), expire(theOrder, time.Hour), acknowledge(theOrder)}, s.meanwhile...)
	seen := map[fingerprint]bool{{}: true}
	for queue := []state{{world: s.start(reached)}}; len(queue) > 0; queue[0], queue = (state{}), queue[1:] {
		here := queue[0]
		if here.undelivered() < 0 && !here.trail(theOrder).awaitsWarehouse() {
			here.checkSettled()
		}
		if here.require(len(seen) < maxStates, "one order has only so many states"); here.broken != "" {
			return len(seen), here.result()
		}
		for _, next := range here.successors(actions) {
			if next.broken != "" || !seen[next.fingerprint] {
				seen[next.fingerprint], queue = true, append(queue, next)
			}
		}
	}
	return len(seen), Result{}
}

func (s Scenario) start(reached Outcomes) *world {
	w := &world{books: books{reached: reached}}
	for _, line := range s.lines {
		w.perform(receive(line.SKU, line.SKU, s.stock))
	}
	w.perform(deposit("opening", "ann", s.balance))
	w.perform(place(theOrder, "ann", s.lines...))
	return w
}

func (s state) successors(actions []action) []state {
	all := make([]state, 0, len(actions)+len(s.messages))
	for _, a := range actions {
		next := state{s.fork(a.at), s.fingerprint}
		all = append(all, next.after(next.perform(a)))
	}
	for i, m := range s.messages {
		next := state{s.fork(m.to), s.fingerprint}
		if !m.delivered {
			next.fingerprint = next.with("heard", m.to, m.fact.Record)
		}
		all = append(all, next.after(next.deliver(i)))
	}
	return all
}

func (s state) after(taken *step) state {
	for _, fact := range taken.facts {
		s.fingerprint = s.with("stored", taken.at, fact.Record)
	}
	return s
}
