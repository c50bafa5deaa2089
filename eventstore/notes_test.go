package eventstore_test

import (
	"testing"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

func noting(id, owner string, notes eventstore.Notes) eventstore.Command {
	return func(tx *eventstore.Tx) eventstore.Decide {
		account := accounts.Load(tx, id)
		return func() error { account.Note(owner, notes); return nil }
	}
}

func notesOf(t testing.TB, store *eventstore.Store, ids ...string) []eventstore.Notes {
	t.Helper()
	notes, err := accounts.Notes(t.Context(), store, ids...)
	check(t, err)
	return notes
}

func TestNotesAreStoredWithTheirDecisionAndTheFirstStays(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	const address = "1 \"Rue\" \\u0000 Zoë\n"
	errs := inOneBatch(t, store,
		after("ann", 1, noting("ann", "ann", eventstore.Notes{"address": address, "empty": ""})),
		func(tx *eventstore.Tx) eventstore.Decide {
			note := noting("bob", "bob", eventstore.Notes{"address": "refused"})(tx)
			return func() error { _ = note(); return errMoved }
		},
		noting("ann", "ann", eventstore.Notes{"address": "second", "name": "Ann"}))

	check(t, errs[0], errs[2])
	is(t, errs[1], errMoved)
	equal(t, notesOf(t, store, "bob", "ann"), []eventstore.Notes{nil, {"address": address, "name": "Ann"}})
}

func TestErasedNotesStayAway(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	notes := eventstore.Notes{"address": "here"}
	do(t, store, noting("early", "ann", notes), noting("other", "bob", notes))
	check(t, store.Erase(t.Context(), "ann"), store.Erase(t.Context(), "ann"))
	do(t, store, after("late", 1, noting("late", "ann", notes)))

	equal(t, notesOf(t, store, "early", "late", "other"), []eventstore.Notes{nil, nil, notes})
	equal(t, head(t, store), 1)
}
