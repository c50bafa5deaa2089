package eventstore_test

import (
	"context"
	"testing"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

func watch(t testing.TB, store *eventstore.Store, id string) *eventstore.Watch[Account] {
	w := accounts.Watch(store, id)
	t.Cleanup(w.Close)
	return w
}

func atLeast(balance int) func(Account) bool {
	return func(a Account) bool { return a.Balance >= balance }
}

func TestAWatchSeesEachEventOfAnotherProcessOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	watching, writer := open(t, url, pollEvery(never)), open(t, url)
	w := watch(t, watching, "ann")
	do(t, writer, deposit("ann", 1))
	state, version, err := accounts.Latest(t.Context(), watching, "ann")
	check(t, err)
	do(t, writer, deposit("bob", 100), deposit("ann", 2), deposit("ann", 4), deposit("ann", 8))

	equal(t, w.Until(patient(t), state, version, atLeast(4)), Account{7})
}

func TestAWatchEndsWithItsContextAndGivesTheLatestState(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	w := watch(t, store, "ann")
	do(t, store, deposit("ann", 1))
	ctx, cancel := context.WithCancel(patient(t))
	defer cancel()

	equal(t, w.Until(ctx, Account{}, 0, func(a Account) bool {
		if a.Balance == 1 {
			cancel()
		}
		return false
	}), Account{1})
}

func TestAWatchEndsWithItsStore(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	w, ctx := watch(t, store, "nobody"), patient(t)
	store.Close()

	equal(t, w.Until(ctx, Account{}, 0, atLeast(1)), Account{})
	check(t, ctx.Err())
}

func TestAConditionThatPanicsEndsOnlyItsOwnWatch(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	broken, sound := watch(t, store, "ann"), watch(t, store, "ann")
	equal(t, broken.Until(patient(t), Account{}, 0, func(Account) bool { panic("in the condition") }), Account{})
	do(t, store, deposit("ann", 1))

	equal(t, sound.Until(patient(t), Account{}, 0, atLeast(1)), Account{1})
}
