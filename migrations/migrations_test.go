package migrations_test

import (
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"example.com/till/internal/pgtest"
	"example.com/till/migrations"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func newPool(t *testing.T) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), pgtest.Database(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

func TestEachSetIsAppliedOnceHoweverManyTry(t *testing.T) {
	t.Parallel()
	pool := newPool(t)
	for _, set := range []migrations.Set{migrations.Store, migrations.Orders, migrations.Identity, migrations.Notifications} {
		var processes errgroup.Group
		for range 2 {
			processes.Go(func() error { return set.Apply(t.Context(), pool) })
		}
		if err := processes.Wait(); err != nil {
			t.Fatal(err)
		}
		var times int
		err := pool.QueryRow(t.Context(), `SELECT count(*) FROM migrations_`+string(set)+` WHERE version_id = 1`).Scan(&times)
		if err != nil || times != 1 {
			t.Fatalf("%s was applied %d times, error %v", set, times, err)
		}
	}
}

func TestADatabaseOfALaterReleaseIsRefused(t *testing.T) {
	t.Parallel()
	pool := newPool(t)
	if err := migrations.Store.Apply(t.Context(), pool); err != nil {
		t.Fatal(err)
	}
	if _, err := pool.Exec(t.Context(), `INSERT INTO migrations_store (version_id, is_applied) VALUES (999, true)`); err != nil {
		t.Fatal(err)
	}
	if err := migrations.Store.Apply(t.Context(), pool); err == nil || !strings.Contains(err.Error(), "at version 999") {
		t.Fatalf("got the error %v, want one that names the version", err)
	}
}
