package eventstore_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

// withDeposits returns a store whose log has n deposits of 1 to ann, which is several pages.
func withDeposits(t *testing.T, url string, n int) *eventstore.Store {
	t.Helper()
	store := open(t, url, projecting(deposits))
	do(t, store, appendTo(accounts, "ann", slices.Repeat(events(Deposited{"ann", 1, ""}), n)...))
	equal(t, total(t, store, "ann"), n)
	return store
}

func scratchSchemas(t *testing.T, store *eventstore.Store) int {
	t.Helper()
	return value[int](t, store, `SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'rebuild%'`)
}

func TestReadsNeverFailOrGoBackWhileAModelIsRebuilt(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	serving, tool := withDeposits(t, url, 5000), open(t, url, projecting(deposits))
	background(t, serving.RunProjections)
	want := 5000
	stop := background(t, func(ctx context.Context) {
		for ctx.Err() == nil {
			err := serving.Do(t.Context(), deposit("ann", 1))
			want++
			if got, unread := deposited(t.Context(), serving, "ann"); err != nil || unread != nil || got != want {
				t.Errorf("read %d, want %d: %v, %v", got, want, err, unread)
				return
			}
		}
	})
	for range 3 {
		check(t, tool.Rebuild(t.Context(), "deposits", nil))
		found, err := tool.Check(t.Context(), "deposits", nil)
		check(t, err)
		equal(t, found, eventstore.Differences{})
	}
	stop()
	equal(t, total(t, tool, "ann"), want)
	equal(t, scratchSchemas(t, tool), 0)
}

func TestCheckReportsWhatRebuildRepairs(t *testing.T) {
	t.Parallel()
	store := withDeposits(t, pgtest.Database(t), 3)
	execute(t, store, `UPDATE deposits SET total = 9`)
	found, err := store.Check(t.Context(), "deposits", nil)
	check(t, err)
	equal(t, found, eventstore.Differences{Count: 2, Samples: []eventstore.Difference{{Row: "(ann,3)"}, {Live: true, Row: "(ann,9)"}}})
	equal(t, total(t, store, "ann"), 9)

	check(t, store.Rebuild(t.Context(), "deposits", nil))
	equal(t, total(t, store, "ann"), 3)
}

func TestASecondRebuildIsRefusedUntilTheFirstIsKilled(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	link := newProxy(t, url)
	other, doomed := withDeposits(t, url, 5000), open(t, url, projecting(deposits), link.route)
	err := doomed.Rebuild(t.Context(), "deposits", func(position, _ int64) {
		if now := statusOf(t, other.Projections()[0]); now.Rebuilding {
			equal(t, now.Rebuilt, position)
			is(t, other.Rebuild(t.Context(), "deposits", nil), eventstore.ErrRebuilding)
			link.setDown(true)
		}
	})
	if err == nil {
		t.Fatal("the rebuild outlived its connections")
	}
	equal(t, total(t, other, "ann"), 5000)
	equal(t, scratchSchemas(t, other), 1)

	eventually(t, "the claim is gone", func() bool { return !statusOf(t, other.Projections()[0]).Rebuilding })
	check(t, other.Rebuild(t.Context(), "deposits", nil))
	equal(t, total(t, other, "ann"), 5000)
	equal(t, scratchSchemas(t, other), 0)
}

func TestALongQueryDelaysTheSwapButNoReader(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	store, analyst := withDeposits(t, url, 3), connect(t, url)
	execute(t, store, `UPDATE deposits SET total = 9`)
	_, err := analyst.Exec(t.Context(), `BEGIN; TABLE deposits`)
	check(t, err)
	check(t, store.StartRebuild(t.Context(), "deposits"))
	eventually(t, "the swap waits", func() bool {
		return value[bool](t, store, `SELECT EXISTS (SELECT FROM pg_locks WHERE relation = 'deposits'::regclass AND NOT granted)`)
	})
	equal(t, total(t, store, "ann"), 9)

	_, err = analyst.Exec(t.Context(), `ROLLBACK`)
	check(t, err)
	eventually(t, "the swap is done", func() bool { return total(t, store, "ann") == 3 })
}

func TestAFailedRebuildSaysWhyAndLeavesTheModel(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	withDeposits(t, url, 3)
	broken := *deposits
	broken.Apply = func(*pgx.Batch, []eventstore.Fact) { panic("no such luck") }
	store := open(t, url, projecting(&broken))
	check(t, store.StartRebuild(t.Context(), "deposits"))
	eventually(t, "the rebuild has ended", func() bool { return !statusOf(t, store.Projections()[0]).Rebuilding })
	equal(t, statusOf(t, store.Projections()[0]).RebuildError, "panic: no such luck")
	equal(t, total(t, store, "ann"), 3)
}

func TestAModelOfAnotherVersionIsRebuiltOnOpening(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	old := withDeposits(t, url, 3)
	counts := &eventstore.Projection{
		Name: "deposits", Version: 2, Events: deposits.Events,
		Table: `CREATE TABLE deposits (position bigint)`, Indexes: `ALTER TABLE deposits ADD PRIMARY KEY (position)`,
		Apply: func(queue *pgx.Batch, facts []eventstore.Fact) {
			for _, fact := range facts {
				queue.Queue(`INSERT INTO deposits (position) VALUES ($1)`, fact.Position)
			}
		},
	}
	open(t, url, projecting(counts), func(c *eventstore.Config) { c.Visiting = true })
	equal(t, total(t, old, "ann"), 3)

	configs := []eventstore.Config{configure(t, url, projecting(counts)), configure(t, url, projecting(counts))}
	check(t, together(2, func(i int) error {
		store, err := eventstore.Open(t.Context(), configs[i])
		if err != nil {
			return err
		}
		defer store.Close()
		got, err := eventstore.Select(t.Context(), store, counts, pgx.RowTo[int], `SELECT position FROM deposits ORDER BY position`)
		if err == nil && !slices.Equal(got, []int{1, 2, 3}) {
			err = fmt.Errorf("got the rows %v", got)
		}
		return err
	})...)

	_, err := deposited(t.Context(), old, "ann")
	is(t, err, eventstore.ErrUnavailable)
}

func TestAPausedModelIsUnavailableNotStale(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	store := withDeposits(t, url, 1)
	check(t, open(t, url, projecting(deposits)).Projections()[0].SetPaused(t.Context(), true))
	do(t, store, deposit("ann", 1), deposit("ann", 1))
	_, err := deposited(t.Context(), store, "ann")
	is(t, err, eventstore.ErrUnavailable)
	paused := statusOf(t, store.Projections()[0])
	equal(t, []any{paused.Paused, paused.Position, paused.Lag, paused.OldestAge > 0}, []any{true, int64(1), int64(2), true})

	check(t, store.Projections()[0].SetPaused(t.Context(), false))
	equal(t, total(t, store, "ann"), 3)
}
