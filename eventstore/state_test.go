package eventstore_test

import (
	"bytes"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

func TestAStaleCacheDecidesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]func(*testing.T, *eventstore.Store){
		"a refusal": func(t *testing.T, stale *eventstore.Store) { do(t, stale, transfer("ann", "bob", 15)) },
		"an append": func(t *testing.T, stale *eventstore.Store) {
			is(t, stale.Do(t.Context(), depositAt(1, "ann", 1)), errMoved)
		},
		"a decision that appends nothing": func(t *testing.T, stale *eventstore.Store) {
			equal(t, decided(t, stale, accounts, "ann"), Account{15})
		},
		"a stream that is only read": func(t *testing.T, stale *eventstore.Store) {
			do(t, stale, func(tx *eventstore.Tx) eventstore.Decide {
				ann, copied := accounts.Load(tx, "ann"), accounts.Load(tx, "copy")
				return func() error { return copied.Apply(events(Deposited{Amount: ann.State().Balance}), nil) }
			})
			equal(t, decided(t, stale, accounts, "copy"), Account{15})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.Database(t)
			stale := open(t, url, pollEvery(never))
			do(t, stale, deposit("ann", 5))
			// No wake-up goes with this deposit, so only the commit can find the cache out.
			execute(t, stale, `INSERT INTO events VALUES (2, 2, now(), 1, 'account-ann', 'Deposited', '', '', '', '', sha256(''), '{"amount":10}')`)
			c(t, stale)
		})
	}
}

func TestACacheOfAnySizeGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	const clients, rounds = 6, 30
	url := pgtest.Database(t)
	var stores []*eventstore.Store
	for _, size := range []int{1, 3000, 1 << 20} {
		stores = append(stores, open(t, url, func(c *eventstore.Config) { c.CacheBytes = size }))
	}
	for i := range 10 {
		do(t, stores[0], deposit(strconv.Itoa(i), 100))
	}
	check(t, together(clients, func(i int) (err error) {
		for round := 0; round < rounds && err == nil; round++ {
			err = stores[i%3].Do(t.Context(), transfer(strconv.Itoa((i+round)%10), strconv.Itoa((i+round+3)%10), i+1))
		}
		return err
	})...)

	equal(t, head(t, stores[0]), 10+2*clients*rounds)
	for _, store := range stores {
		for i := range 10 {
			equal(t, decided(t, store, accounts, strconv.Itoa(i)), Account{100})
		}
	}
}

func TestALongStreamStaysCachedThroughAFloodOfShortOnes(t *testing.T) {
	t.Parallel()
	var folded atomic.Int64
	counted := &eventstore.Aggregate[Account]{Name: "counted", Events: accounts.Events, Evolve: func(a Account, e eventstore.Event) Account {
		folded.Add(1)
		return evolve(a, e)
	}}
	store := open(t, pgtest.Database(t), func(c *eventstore.Config) { c.CacheBytes = 4000 })
	do(t, store, appendTo(counted, "long", slices.Repeat(events(Deposited{Amount: 1}), 20)...), appendTo(counted, "short", Deposited{Amount: 1}))
	for i := range 30 {
		do(t, store, deposit(strconv.Itoa(i), 1))
	}
	folded.Store(0)
	equal(t, decided(t, store, counted, "long"), Account{20})
	equal(t, folded.Load(), 0)
	equal(t, decided(t, store, counted, "short"), Account{1})
	equal(t, folded.Load(), 1)
}

func TestASnapshotIsUsedOnlyIfItFits(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	long := &eventstore.Aggregate[Account]{Name: "long", Events: accounts.Events, Evolve: evolve, Snapshot: 2}
	store := open(t, url)
	do(t, store, appendTo(long, "x", slices.Repeat(events(Deposited{Amount: 1}), 120)...), appendTo(long, "x", Deposited{Amount: 1}))
	equal(t, value[string](t, store, `SELECT concat_ws(' ', version, revision, state) FROM snapshots`), `120 2 {"Balance":120}`)

	for _, c := range []struct {
		revision int
		state    string
		want     int
	}{
		{2, `{"Balance":1000}`, 1001},
		{1, `{"Balance":1000}`, 121},
		{2, `{"Balance":10`, 121},
		{2, `{"Total":1000}`, 121},
	} {
		execute(t, store, `UPDATE snapshots SET revision = $1, state = $2`, c.revision, c.state)
		state, version, err := long.Latest(t.Context(), store, "x")
		check(t, err)
		equal(t, state, Account{c.want})
		equal(t, version, 121)
		equal(t, decided(t, open(t, url), long, "x"), Account{c.want})
	}
}

type (
	lossy struct {
		Shown  int
		hidden int
	}
	unwritable struct{}
	unreadable struct{}
)

func (unwritable) MarshalJSON() ([]byte, error) { panic("in MarshalJSON") }
func (*unreadable) UnmarshalJSON([]byte) error  { panic("in UnmarshalJSON") }

func TestAStateThatDoesNotSurviveJSONIsNotSnapshotted(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	growLong(t, store, "lossy", lossy{1, 1})
	growLong(t, store, "unwritable", unwritable{})
	growLong(t, store, "unreadable", unreadable{})
	equal(t, value[int](t, store, `SELECT count(*) FROM snapshots`), 0)
}

func growLong[S any](t testing.TB, store *eventstore.Store, name string, state S) {
	t.Helper()
	long := &eventstore.Aggregate[S]{Name: name, Events: accounts.Events, Evolve: func(S, eventstore.Event) S { return state }, Snapshot: 1}
	do(t, store, appendTo(long, "x", slices.Repeat(events(Deposited{}), 100)...))
}

// DepositedV3 is Deposited after its amount was renamed twice.
type DepositedV3 struct {
	Cents int `json:"cents"`
}

func (DepositedV3) EventType() string  { return "Deposited" }
func (DepositedV3) SchemaVersion() int { return 3 }

func (DepositedV3) Upcast(version int, data []byte) ([]byte, error) {
	names := []string{1: `"amount"`, 2: `"sum"`, 3: `"cents"`}
	return bytes.Replace(data, []byte(names[version]), []byte(names[version+1]), 1), nil
}

func TestOldEventsAreUpcastAndNewerOnesRefused(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	upgraded := &eventstore.Aggregate[int]{
		Name: "account", Events: events(DepositedV3{}),
		Evolve: func(cents int, e eventstore.Event) int { return cents + e.(DepositedV3).Cents },
	}
	older, newer := open(t, url), open(t, url)
	do(t, older, deposit("ann", 5))
	do(t, newer, appendTo(upgraded, "ann", DepositedV3{2}))
	equal(t, decided(t, newer, upgraded, "ann"), 7)

	errs := inOneBatch(t, older, deposit("ann", 1), deposit("bob", 1))
	says(t, errs[0], "schema version 3")
	check(t, errs[1])
}
