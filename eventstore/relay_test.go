package eventstore_test

import (
	"context"
	"log/slog"
	"testing"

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
