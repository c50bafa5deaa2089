package eventstore_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

func deposited(ctx context.Context, store *eventstore.Store, account string) (int, error) {
	totals, err := eventstore.Select(ctx, store, deposits, pgx.RowTo[int], `SELECT total FROM deposits WHERE account = $1`, account)
	if len(totals) == 0 {
		return 0, err
	}
	return totals[0], err
}

func total(t testing.TB, store *eventstore.Store, account string) int {
	t.Helper()
	sum, err := deposited(t.Context(), store, account)
	check(t, err)
	return sum
}

func TestSelectSeesEveryEarlierCommitOfAnyProcess(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	stores := []*eventstore.Store{open(t, url, projecting(deposits)), open(t, url, projecting(deposits))}
	background(t, stores[0].RunProjections)
	for i := range 20 {
		do(t, stores[i%2], deposit("ann", 1))
		equal(t, total(t, stores[i/2%2], "ann"), i+1)
	}
}

func TestAReadModelAppliesEachEventOnceUnderLoad(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	stores := []*eventstore.Store{open(t, url, projecting(deposits)), open(t, url, projecting(deposits))}
	background(t, stores[0].RunProjections)
	background(t, stores[1].RunProjections)
	check(t, together(8, func(i int) error {
		for want := 1; want <= 15; want++ {
			if err := stores[i%2].Do(t.Context(), deposit(strconv.Itoa(i), 1)); err != nil {
				return err
			}
			if got, err := deposited(t.Context(), stores[want%2], strconv.Itoa(i)); err != nil || got != want {
				return errors.Join(err, fmt.Errorf("client %d read %d, want %d", i, got, want))
			}
		}
		return nil
	})...)
}

func TestANewReadModelStartsFromTheFirstEvent(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	do(t, open(t, url), appendTo(accounts, "ann", slices.Repeat(events(Deposited{"ann", 1, ""}, Withdrawn{}), 2000)...))
	equal(t, total(t, open(t, url, projecting(deposits)), "ann"), 2000)
}

func TestAReadModelThatCannotCatchUpIsUnavailableNotStale(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ harm, heal string }{
		"failing": {`ALTER TABLE deposits ADD CONSTRAINT small CHECK (total < 2)`, `ALTER TABLE deposits DROP CONSTRAINT small`},
		"blocked": {`BEGIN; LOCK deposits IN EXCLUSIVE MODE`, `ROLLBACK`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.Database(t)
			store, conn := open(t, url, projecting(deposits)), connect(t, url)
			do(t, store, deposit("ann", 1))
			equal(t, total(t, store, "ann"), 1)
			_, err := conn.Exec(t.Context(), c.harm)
			check(t, err)
			do(t, store, deposit("ann", 1))

			_, err = deposited(t.Context(), store, "ann")
			is(t, err, eventstore.ErrUnavailable)
			_, err = conn.Exec(t.Context(), c.heal)
			check(t, err)
			equal(t, total(t, store, "ann"), 2)
		})
	}
}

func TestAReadModelThatPanicsIsUnavailable(t *testing.T) {
	t.Parallel()
	broken := *deposits
	broken.Apply = func(*pgx.Batch, []eventstore.Fact) { panic("in Apply") }
	store := open(t, pgtest.Database(t), projecting(&broken))
	do(t, store, deposit("ann", 1))

	_, err := deposited(t.Context(), store, "ann")
	is(t, err, eventstore.ErrUnavailable)
	says(t, err, "panic: in Apply")
}

func TestProcessesCanOpenANewDatabaseAtOnce(t *testing.T) {
	t.Parallel()
	config := configure(t, pgtest.Database(t), projecting(deposits))
	check(t, together(3, func(int) error {
		store, err := eventstore.Open(t.Context(), config)
		if err != nil {
			return err
		}
		defer store.Close()
		return store.Do(t.Context(), deposit("ann", 1))
	})...)
}
