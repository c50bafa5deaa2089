// Package simulation runs the services' own commands and reactions on logs in memory, between which
// any message may come twice, late or out of order. There are no checkpoints, so only streams deduplicate.
// A run depends on its seed alone, and its books are kept by code that shares no rule with the shop.
package simulation

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/till/aggregates/refusal"
	"example.com/till/eventstore"
	"example.com/till/internal/links"
	"example.com/till/services/orders"
)

type service int

const (
	atOrders service = iota
	atInventory
	atWallet
	atShipping
	atInvoicing
	services
)

var serviceNames = [services]string{"orders", "inventory", "wallet", "shipping", "invoicing"}

func (s service) String() string { return serviceNames[s] }

func serviceNamed(name string) service { return service(slices.Index(serviceNames[:], name)) }

var shopLinks = links.All(terms, "CREDIT")

func saga(log eventstore.Doer) orders.Commands { return orders.Commands{Log: log, Terms: terms} }

// A message is an event on its way to one service. It stays after delivery, since it may come again.
type message struct {
	to        service
	fact      eventstore.Fact
	reaction  eventstore.Command
	delivered bool
}

var opening = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// A world is a whole shop. Once its books show a broken rule, nothing more happens in it.
type world struct {
	logs     [services]eventstore.Memory
	messages []message
	elapsed  time.Duration
	last     *step
	books
}

// fork returns a world that may take one step at a service, and leave this one as it is.
func (w *world) fork(at service) *world {
	next := *w
	next.logs[at], next.messages, next.trails = w.logs[at].Clone(), slices.Clone(w.messages), slices.Clone(w.trails)
	return &next
}

// perform runs a command from outside. It may be refused, but may fail in no other way.
func (w *world) perform(a action) *step {
	s := w.take(a)
	if refused, ok := errors.AsType[*refusal.Error](s.err); ok {
		w.reached[string(refused.Code)]++
	} else {
		w.require(s.err == nil, "a command succeeds or is refused")
	}
	return s
}

// deliver hands a message to its service, be it for the first time or not.
func (w *world) deliver(i int) *step {
	m, verb := w.messages[i], "hears"
	if m.delivered {
		verb = "hears again"
		w.reached[duplicate]++
	} else {
		w.overtaken(m.to, m.fact.Event)
	}
	w.messages[i].delivered = true
	s := w.take(action{at: m.to, verb: verb, about: m.fact.Record, do: func(ctx context.Context, log *eventstore.Memory) error {
		return log.Do(ctx, m.reaction)
	}})
	w.require(s.err == nil, "no message becomes a dead letter")
	w.require(!m.delivered || len(s.facts) == 0, "a message that comes again changes nothing")
	w.heard(m.to, m.fact.Event)
	return s
}

func (w *world) take(a action) *step {
	if w.broken != "" {
		return &step{}
	}
	log := &w.logs[a.at]
	w.elapsed += a.after
	log.Advance(opening.Add(w.elapsed))
	err := a.do(context.Background(), log)
	w.last = &step{previous: w.last, action: a, elapsed: w.elapsed, err: err, facts: log.Take()}
	for _, fact := range w.last.facts {
		w.enter(a.at, fact)
		w.send(a.at, fact)
	}
	if len(w.last.facts) > 0 {
		w.check(a.at)
	}
	return w.last
}

func (w *world) send(from service, fact eventstore.Fact) {
	for _, link := range shopLinks {
		if link.Source != from.String() {
			continue
		}
		for _, reaction := range link.Reactions {
			if command := reaction.To(fact.Event); command != nil {
				w.messages = append(w.messages, message{to: serviceNamed(link.Consumer), fact: fact, reaction: command})
			}
		}
	}
}

// undelivered returns the oldest message that has never been delivered, or -1.
func (w *world) undelivered() int {
	return slices.IndexFunc(w.messages, func(m message) bool { return !m.delivered })
}
