package eventstore_test

import (
	"slices"
	"testing"
	"time"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

func TestStreamsAreListedByNameWithTheirVersions(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	do(t, store, deposit("bob", 1), deposit("ann", 1), deposit("b%", 1), deposit("bob", 1), deposit("cy", 1))
	list := func(prefix, after string, limit int) []eventstore.StreamHead {
		heads, err := store.Streams(t.Context(), prefix, after, limit)
		check(t, err)
		return heads
	}
	equal(t, list("", "", 2), []eventstore.StreamHead{{Stream: "account-ann", Version: 1}, {Stream: "account-b%", Version: 1}})
	equal(t, list("", "account-b%", 9), []eventstore.StreamHead{{Stream: "account-bob", Version: 2}, {Stream: "account-cy", Version: 1}})
	equal(t, list("account-b", "", 9), []eventstore.StreamHead{{Stream: "account-b%", Version: 1}, {Stream: "account-bob", Version: 2}})
	equal(t, list("account-b%", "", 9), []eventstore.StreamHead{{Stream: "account-b%", Version: 1}})
	equal(t, list("other", "", 9), []eventstore.StreamHead{})
}

func TestAStateIsFoldedAsOfAnyVersion(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	snapshotted := *accounts
	snapshotted.Snapshot = 1
	for range 120 {
		do(t, store, appendTo(&snapshotted, "ann", Deposited{"ann", 2, ""}), deposit("bob", 1))
	}
	for position, want := range map[int64]int64{0: 0, 1: 1, 2: 1, 197: 99, 199: 100, 230: 115, 999: 120} {
		version, err := store.VersionAt(t.Context(), "account-ann", position)
		check(t, err)
		state, folded, err := snapshotted.StateAt(t.Context(), store, "account-ann", version)
		check(t, err)
		equal(t, []any{version, folded, state}, []any{want, want, Account{2 * int(want)}})
	}
}

func TestATrailHasAllThatItsCommandsAppended(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	do(t, store, deposit("ann", 5), deposit("bob", 1), transfer("ann", "bob", 2), deposit("bob", 1), transfer("ann", "cy", 1))
	trail, err := store.Trail(t.Context(), "account-ann")
	check(t, err)
	equal(t, positions(trail), []int64{1, 3, 4, 6, 7})
}

func TestAReadKeepsToItsBounds(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	writer := tenEvents(t, url)
	for _, store := range []*eventstore.Store{writer, open(t, url)} { // from memory, and from the table
		var batches [][]int64
		for records, err := range store.Read(t.Context(), eventstore.Query{After: 2, Through: 7, Batch: 2, Follow: true}) {
			check(t, err)
			batches = append(batches, positions(records))
		}
		equal(t, batches, [][]int64{{3, 4}, {5, 6}, {7}})
	}
}

func TestAPauseHoldsInEveryProcessUntilResumed(t *testing.T) {
	t.Parallel()
	bankURL, booksURL := pgtest.Database(t), pgtest.Database(t)
	bank, books := open(t, bankURL), open(t, booksURL, named("books"))
	relay, elsewhere := newRelay(t, bank, books, book), newRelay(t, open(t, bankURL), open(t, booksURL, named("books")), book)
	run(t, relay)
	do(t, bank, deposit("ann", 1))
	check(t, relay.Drain(patient(t)), elsewhere.SetPaused(t.Context(), true))

	do(t, bank, deposit("ann", 2), deposit("ann", 3))
	eventually(t, "the relay has met the pause", func() bool { return books.Conflicts() > 0 })
	held := statusOf(t, relay)
	equal(t, []any{held.Paused, held.Position, held.Lag, head(t, books)}, []any{true, int64(1), int64(2), int64(1)})

	check(t, elsewhere.SetPaused(t.Context(), false), relay.Drain(patient(t)))
	equal(t, history(t, books), events(Deposited{"ann", 1, ""}, Deposited{"ann", 2, ""}, Deposited{"ann", 3, ""}))
}

func TestNothingIsRecordedBeforeASealedTime(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	late, closer := open(t, url), open(t, url)
	do(t, late, deposit("ann", 1))
	var cutOff time.Time
	do(t, late, func(tx *eventstore.Tx) eventstore.Decide {
		if cutOff.IsZero() { // the batch has its time, but is not stored yet
			cutOff = time.Now()
			if sealed, err := closer.Seal(t.Context(), cutOff); !sealed || err != nil {
				t.Errorf("not sealed: %v", err)
			}
		}
		return deposit("ann", 1)(tx)
	})
	position, err := closer.PositionBefore(t.Context(), cutOff)
	check(t, err)
	equal(t, position, 1)

	sealed, err := closer.Seal(t.Context(), time.Now().Add(time.Hour))
	check(t, err)
	equal(t, sealed, false)
}

func TestADatabaseHoldsOneLog(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	open(t, url)
	_, err := eventstore.Open(t.Context(), configure(t, url, named("books")))
	says(t, err, "holds the bank log")
}

func TestALongStreamsPastStartsFromAKeptSnapshot(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	snapshotted := *accounts
	snapshotted.Snapshot = 1
	for range 3 {
		do(t, store, appendTo(&snapshotted, "ann", slices.Repeat(events(Deposited{"ann", 1, ""}), 3000)...))
	}
	execute(t, store, `UPDATE past_snapshots SET state = '{"Balance": -3000}' WHERE version = 3000`) // to show where a fold starts
	for version, want := range map[int64]int{2999: 2999, 3000: -3000, 8999: 2999, 9000: 9000} {
		state, _, err := snapshotted.StateAt(t.Context(), store, "account-ann", version)
		check(t, err)
		equal(t, state, any(Account{want}))
	}
}
