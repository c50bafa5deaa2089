package eventstore_test

import (
	"context"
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

func TestSelectSeesEveryEarlierCommitOfAnyProcess(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	stores := []*eventstore.Store{open(t, url, projecting(deposits)), open(t, url, projecting(deposits))}
	background(t, stores[0].RunProjections)
	for i := range 20 {
		do(t, stores[i%2], deposit("ann", 1))
		total, err := deposited(t.Context(), stores[i/2%2], "ann")
		check(t, err)
		equal(t, total, i+1)
	}
}
