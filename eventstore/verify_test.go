package eventstore_test

import (
	"errors"
	"slices"
	"testing"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

func tamper(t *testing.T, url, sql string) {
	t.Helper()
	_, err := connect(t, url).Exec(t.Context(), `SET session_replication_role = replica;`+sql)
	check(t, err)
}

func tenEvents(t *testing.T, url string) *eventstore.Store {
	t.Helper()
	store := open(t, url, pollEvery(never))
	do(t, store, appendTo(accounts, "ann", slices.Repeat(events(Deposited{"ann", 1, ""}), 10)...))
	return store
}

func brokenAt(t *testing.T, err error, position int64, problem string) {
	t.Helper()
	says(t, err, problem)
	broken, _ := errors.AsType[*eventstore.BreakError](err)
	equal(t, broken.Position, position)
}

func TestVerifyReturnsTheHeadOfAWholeChain(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	empty, err := open(t, url).Verify(t.Context())
	check(t, err)
	equal(t, empty, eventstore.Mark{})

	store := tenEvents(t, url)
	got, err := store.Verify(t.Context())
	check(t, err)
	equal(t, got, eventstore.Mark{Position: 10, Hash: read(t, store, eventstore.Query{After: 9})[0].Hash})
}

func TestVerifyNamesTheFirstEventThatWasTouched(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	store := tenEvents(t, url)
	tamper(t, url, `CREATE TABLE original AS TABLE events`)
	for sql, want := range map[string]struct {
		position int64
		problem  string
	}{
		`UPDATE events SET data = (data::text || ' ')::json WHERE position IN (3, 8)`:      {3, "altered"},
		`UPDATE events SET actor = 'admin' WHERE position = 10`:                            {10, "altered"},
		`UPDATE events SET recorded_at = recorded_at - interval '1 us' WHERE position = 6`: {6, "altered"},
		`UPDATE events SET stream = 'account-bob' WHERE position = 1`:                      {1, "altered"},
		`UPDATE events SET hash = sha256('') WHERE position = 5`:                           {5, "altered"},
		`UPDATE events SET hash = hash || '\x00' WHERE position = 4`:                       {4, "altered"},
		`UPDATE events SET position = 0 WHERE position = 10`:                               {0, "before the first"},
		`DELETE FROM events WHERE position = 1`:                                            {1, "missing"},
		`DELETE FROM events WHERE position = 5`:                                            {5, "missing"},
		`DELETE FROM events WHERE position IN (7, 9)`:                                      {7, "missing"},
	} {
		tamper(t, url, `DELETE FROM events; INSERT INTO events TABLE original;`+sql)
		_, err := store.Verify(t.Context())
		brokenAt(t, err, want.position, want.problem)
	}
}

func TestAShortenedLogIsFoundByItsWitnesses(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	bank, books := tenEvents(t, url), open(t, pgtest.Database(t), named("books"))
	relay := newRelay(t, bank, books, book)
	run(t, relay)
	check(t, relay.Drain(patient(t)), bank.VerifyConsumers(t.Context(), books))
	kept, err := bank.Verify(t.Context())
	check(t, err, bank.Holds(t.Context(), kept, "the safe"))

	tamper(t, url, `DELETE FROM events WHERE position > 7`)
	brokenAt(t, bank.VerifyConsumers(t.Context(), books), 8, "the relay bank-to-books has seen 10 events")
	rewriter := open(t, url)
	do(t, rewriter, deposit("ann", 2), deposit("ann", 2), deposit("ann", 2))
	_, err = rewriter.Verify(t.Context())
	check(t, err)
	brokenAt(t, rewriter.Holds(t.Context(), kept, "the safe"), 10, "not the one that the safe has seen")
}
