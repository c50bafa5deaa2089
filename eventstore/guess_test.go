package eventstore_test

import (
	"slices"
	"strconv"
	"testing"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

// A writer that has met only new streams for a while stops looking before it decides.
func TestAnOldStreamAmongNewOnesIsNotTakenForNew(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		command eventstore.Command
		want    int
	}{
		"by an append":      {deposit("old", 1), 6},
		"by a large append": {appendTo(accounts, "old", slices.Repeat(events(Deposited{"old", 1, ""}), 100)...), 105},
		"beside a large append": {func(tx *eventstore.Tx) eventstore.Decide {
			accounts.Load(tx, "old")
			return appendTo(accounts, "new", slices.Repeat(events(Deposited{"new", 1, ""}), 100)...)(tx)
		}, 5},
		"by a refusal":       {transfer("old", "other", 5), 0},
		"by a mere decision": {appendTo(accounts, "old"), 5},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.Database(t)
			do(t, open(t, url), deposit("old", 5))
			store := open(t, url)
			for i := range 20 {
				do(t, store, deposit(strconv.Itoa(i), 1))
			}
			do(t, store, c.command)
			equal(t, decided(t, store, accounts, "old"), Account{c.want})
			equal(t, decided(t, store, accounts, "19"), Account{1})
			equal(t, store.Conflicts(), 0)
		})
	}
}
