package brokertest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/google/go-cmp/cmp"

	"example.com/till/aggregates/events"
	"example.com/till/internal/broker"
)

// Run checks what [broker.Transport] promises, on a server that nothing has used yet.
func Run(t *testing.T, open broker.Opener, server Server) {
	for _, guarantee := range []struct {
		name  string
		check func(rig)
	}{
		{"NothingIsLostToAConsumerThatHasNeverStarted", neverStarted}, // first, while that is so
		{"EveryEventReachesThoseWhoHearItUnchanged", everyEvent},
		{"AnEventHasTheSameIDsEachTime", sameIDs},
		{"RubbishIsUnreadable", rubbish},
		{"AWindowIsHandedOutWithoutAcks", window},
		{"WhatIsNotAcknowledgedComesAgain", comesAgain},
		{"WhatIsConfirmedOutlastsACrash", crash},
	} {
		t.Run(guarantee.name, func(sub *testing.T) { guarantee.check(rig{sub, t, open, server}) })
	}
}

func neverStarted(r rig) {
	sent := r.charges(3)
	publisher := r.transport()
	r.publish(publisher, sent...)
	r.must(publisher.Close())
	r.subscribe(r.transport(), "wallet").take(sent...).ack()
}

func everyEvent(r rig) {
	transport, heard := r.transport(), map[string][]broker.Event{}
	for _, source := range slices.Sorted(maps.Keys(broker.Published)) {
		for _, event := range samples(source) {
			r.publish(transport, event)
			for _, route := range Routes {
				if route.Source == source && slices.Contains(route.Types, event.Type) {
					heard[route.Consumer] = append(heard[route.Consumer], event)
					r.givesOnce(transport, route.Consumer, event)
				}
			}
		}
	}
	for consumer, want := range heard {
		r.subscribe(transport, consumer).take(want...).ack()
	}
}

func (r rig) givesOnce(transport broker.Transport, consumer string, event broker.Event) {
	given := 0
	for _, msg := range r.encode(transport, event) {
		if _, err := transport.Decode(consumer, msg); err == nil {
			given++
		} else if !errors.Is(err, broker.ErrNotNeeded) {
			r.Fatalf("%s cannot read a message of %s: %v", consumer, event.Type, err)
		}
	}
	if given != 1 {
		r.Fatalf("%d messages give %s to %s, want 1", given, event.Type, consumer)
	}
}

func sameIDs(r rig) {
	ids := func(event broker.Event) (all []string) {
		for _, msg := range r.encode(r.transport(), event) {
			all = append(all, msg.UUID)
		}
		return all
	}
	two := r.charges(2)
	if diff := cmp.Diff(ids(two[0]), ids(two[0])); diff != "" {
		r.Fatalf("the ids have changed:\n%s", diff)
	}
	if slices.Contains(ids(two[1]), ids(two[0])[0]) {
		r.Fatal("two events share an id")
	}
}

func rubbish(r rig) {
	transport := r.transport()
	for _, body := range []string{"", "not JSON", "[]", "\x00\xff"} {
		if _, err := transport.Decode("wallet", message.NewMessage("1", []byte(body))); err == nil || errors.Is(err, broker.ErrNotNeeded) {
			r.Errorf("%q gives the error %v, want one that says it is unreadable", body, err)
		}
	}
	for _, msg := range r.encode(transport, event("inventory", events.StockReserved{Order: newOrder()})) {
		if _, err := transport.Decode("shipping", msg); !errors.Is(err, broker.ErrNotNeeded) {
			r.Errorf("an event that the consumer does not hear gives the error %v, want ErrNotNeeded", err)
		}
	}
}

func window(r rig) {
	transport, sent := r.transport(), r.charges(broker.Window/2) // leaving room for what earlier tests have left
	r.publish(transport, sent...)
	r.subscribe(transport, "wallet").take(sent...).ack()
}

func comesAgain(r rig) {
	first, sent := r.transport(), r.charges(5)
	r.publish(first, sent...)
	r.subscribe(first, "wallet").take(sent...).end()
	r.must(first.Close())
	r.subscribe(r.transport(), "wallet").take(sent...).ack()
}

func crash(r rig) {
	transport, before, after := r.transport(), r.charges(5), r.charges(5)
	r.must(transport.Ping(r.Context()))
	r.publish(transport, before...)
	r.server.Kill(r.owner)

	late := r.transport() // which must open all the same
	for _, down := range []broker.Transport{transport, late} {
		ctx, cancel := context.WithTimeout(r.Context(), refusalLimit)
		if down.Ping(ctx) == nil || r.send(ctx, down, after) == nil {
			r.Error("a broker that is down has answered a ping or confirmed a batch")
		}
		cancel()
	}

	r.server.Restart(r.owner)
	r.publish(transport, after...)
	r.subscribe(late, "wallet").take(slices.Concat(before, after)...).ack()
}
