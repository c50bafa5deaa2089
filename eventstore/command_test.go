package eventstore_test

import (
	"testing"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

func TestACommandAppendsToSeveralStreams(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	do(t, open(t, url), deposit("ann", 10), transfer("ann", "bob", 3))

	other := open(t, url)
	equal(t, history(t, other), events(Deposited{"ann", 10, ""}, Withdrawn{"ann", 3}, Deposited{"bob", 3, ""}))
	states, err := accounts.Get(t.Context(), other, "bob", "nobody", "ann")
	check(t, err)
	equal(t, states, []Account{{3}, {0}, {7}})
	equal(t, read(t, other, eventstore.Query{After: 2})[0].Stream, "account-bob")
}
