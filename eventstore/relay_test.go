package eventstore_test

import (
	"context"
	"log/slog"
	"strconv"
	"testing"
	"time"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

func newRelay(t testing.TB, bank, books *eventstore.Store, react func(*eventstore.Tx, Deposited) eventstore.Decide) *eventstore.Relay {
	t.Helper()
	relay, err := eventstore.NewRelay(t.Context(), bank, books, eventstore.On(react))
	check(t, err)
	return relay
}

func run(t testing.TB, relay *eventstore.Relay) (stop func()) {
	return background(t, func(ctx context.Context) {
		if err := eventstore.RunRelays(ctx, slog.New(slog.DiscardHandler), relay); err != nil {
			t.Errorf("RunRelays: %v", err)
		}
	})
}

func TestARelayDeliversInOrderWhatHasAReaction(t *testing.T) {
	t.Parallel()
	bank, books := open(t, pgtest.Database(t)), open(t, pgtest.Database(t), named("books"))
	do(t, bank, deposit("ann", 10))
	relay := newRelay(t, bank, books, book)
	run(t, relay)
	asked := eventstore.WithMetadata(t.Context(), eventstore.Metadata{CorrelationID: "rent", RequestID: "r1", Actor: "ann"})
	check(t, bank.Do(asked, transfer("ann", "bob", 3)))
	check(t, relay.Drain(patient(t)))

	equal(t, history(t, books), events(Deposited{"ann", 10, ""}, Deposited{"bob", 3, ""}))
	equal(t, read(t, books, eventstore.Query{})[1].Metadata,
		eventstore.Metadata{CorrelationID: "rent", CausationID: "bank:3", RequestID: "r1", Actor: "system"})
}

func deadLetters(t testing.TB, relay *eventstore.Relay) []eventstore.DeadLetter {
	t.Helper()
	letters, err := relay.DeadLetters(t.Context(), 0, 100)
	check(t, err)
	return letters
}

func TestARelayTakesOneReactionPerType(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	_, err := eventstore.NewRelay(t.Context(), store, store, eventstore.On(book), eventstore.On(book))
	says(t, err, "two reactions to Deposited")
}

func TestARelayInTwoProcessesHasOneEffect(t *testing.T) {
	t.Parallel()
	bankURL, booksURL := pgtest.Database(t), pgtest.Database(t)
	banks := []*eventstore.Store{open(t, bankURL), open(t, bankURL)}
	books := []*eventstore.Store{open(t, booksURL, named("books")), open(t, booksURL, named("books"))}
	relay := newRelay(t, banks[0], books[0], book)
	run(t, relay)
	run(t, newRelay(t, banks[1], books[1], book))
	check(t, together(8, func(i int) (err error) {
		for round := 0; round < 40 && err == nil; round++ {
			err = banks[i%2].Do(t.Context(), deposit(strconv.Itoa(i%3), 100*i+round))
		}
		return err
	})...)

	check(t, relay.Drain(patient(t)))
	equal(t, history(t, books[0]), history(t, banks[0]))
}

func TestARedeliveryChangesNothingAndIsCounted(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	bank, fast, slow := open(t, pgtest.Database(t)), open(t, url, named("books")), open(t, url, named("books"))
	do(t, bank, deposit("ann", 1), deposit("ann", 2))
	release := stall(t, slow)
	run(t, newRelay(t, bank, slow, book))
	eventually(t, "the slow process is delivering", func() bool { return eventstore.QueuedDeliveries(slow) == 1 })
	relay := newRelay(t, bank, fast, book)
	run(t, relay)
	check(t, relay.Drain(patient(t)))
	release()

	eventually(t, "the duplicates are counted", func() bool { return value[int](t, fast, `SELECT duplicates FROM checkpoints`) == 2 })
	equal(t, history(t, fast), history(t, bank))
}

func TestADeliveryWhoseAnswerIsLostHasOneEffect(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	link := newProxy(t, url)
	bank, books := open(t, pgtest.Database(t)), open(t, url, named("books"), link.route)
	link.arm(loseAnswer)
	relay := newRelay(t, bank, books, book)
	run(t, relay)
	do(t, bank, appendTo(accounts, "ann", Deposited{"ann", 1, tripwire}))
	eventually(t, "the answer is lost", link.struck)
	do(t, bank, deposit("ann", 2))

	check(t, relay.Drain(patient(t)))
	equal(t, history(t, books), history(t, bank))
}

func TestARelayStepsInForAProcessThatDoesNotRelay(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	silent, bank, books := open(t, url), open(t, url), open(t, pgtest.Database(t), named("books"))
	relay := newRelay(t, bank, books, book)
	run(t, relay)
	for i, writer := range []*eventstore.Store{bank, silent, silent} {
		do(t, writer, deposit("ann", i))
		check(t, relay.Drain(patient(t)))
	}
	equal(t, history(t, books), history(t, bank))
}

func TestARelayWorksOffALongBacklog(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	var backlog []eventstore.Event
	for i := range 5000 {
		backlog = append(backlog, Deposited{"ann", i, ""}, Withdrawn{"ann", i})
	}
	do(t, open(t, url), appendTo(accounts, "ann", backlog...))
	books := open(t, pgtest.Database(t), named("books"))
	relay := newRelay(t, open(t, url), books, book)
	run(t, relay)

	check(t, relay.Drain(patient(t)))
	equal(t, value[int](t, books, `SELECT count(*) FROM events WHERE (data ->> 'amount')::int = position - 1`), 5000)
	equal(t, head(t, books), 5000)
}

func TestARelayOutlastsAnOutageWithoutDeadLetters(t *testing.T) {
	t.Parallel()
	for _, side := range []string{"bank", "books"} {
		t.Run(side, func(t *testing.T) {
			t.Parallel()
			urls := map[string]string{"bank": pgtest.Database(t), "books": pgtest.Database(t)}
			links := map[string]*proxy{"bank": newProxy(t, urls["bank"]), "books": newProxy(t, urls["books"])}
			writer := open(t, urls["bank"])
			books := open(t, urls["books"], named("books"), links["books"].route, pollEvery(never))
			bank := open(t, urls["bank"], links["bank"].route, pollEvery(50*time.Millisecond))
			relay := newRelay(t, bank, books, book)
			run(t, relay)
			do(t, bank, deposit("ann", 1))
			check(t, relay.Drain(patient(t)))

			links[side].setDown(true)
			do(t, map[string]*eventstore.Store{"bank": writer, "books": bank}[side], deposit("ann", 2), deposit("ann", 3))
			eventually(t, "more than five tries have failed", func() bool { return links[side].refused.Load() > 10 })
			links[side].setDown(false)

			eventually(t, "the relay has caught up", func() bool { return relay.Drain(patient(t)) == nil })
			equal(t, history(t, open(t, urls["books"], named("books"))), history(t, writer))
			equal(t, len(deadLetters(t, relay)), 0)
		})
	}
}
