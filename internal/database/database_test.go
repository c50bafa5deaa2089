package database_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/internal/database"
	"example.com/till/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func newPool(t *testing.T, url string, adjust func(*pgx.ConnConfig)) *pgxpool.Pool {
	t.Helper()
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		t.Fatal(err)
	}
	adjust(config.ConnConfig)
	pool, err := database.Pool(t.Context(), config, 1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

func TestAPoolReadsCommittedWhateverTheDefault(t *testing.T) {
	t.Parallel()
	pool := newPool(t, pgtest.Database(t), func(c *pgx.ConnConfig) { c.RuntimeParams["default_transaction_isolation"] = "serializable" })
	var level string
	if err := pool.QueryRow(t.Context(), `SHOW transaction_isolation`).Scan(&level); err != nil || level != "read committed" {
		t.Fatalf("got %q and the error %v", level, err)
	}
}

func TestAPoolRefusesADatabaseThatIsNotUTF8(t *testing.T) {
	t.Parallel()
	url := pgtest.Start(t).URL()
	admin := newPool(t, url, func(*pgx.ConnConfig) {})
	if _, err := admin.Exec(t.Context(), `CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0`); err != nil {
		t.Fatal(err)
	}
	err := newPool(t, url, func(c *pgx.ConnConfig) { c.Database = "latin" }).Ping(t.Context())
	if err == nil || !strings.Contains(err.Error(), "UTF8 is required") {
		t.Fatalf("got the error %v, want one that asks for UTF8", err)
	}
}

func TestOutagesAreToldFromRejectionsAndMistakes(t *testing.T) {
	t.Parallel()
	code := func(state string) error { return fmt.Errorf("wrapped: %w", &pgconn.PgError{Code: state}) }
	for name, c := range map[string]struct {
		err               error
		outage, rejection bool
	}{
		"success":               {},
		"no rows":               {err: pgx.ErrNoRows},
		"a refusal":             {err: errors.New("insufficient funds")},
		"a syntax error":        {err: code("42601")},
		"a cut connection":      {err: io.ErrUnexpectedEOF, outage: true},
		"a network error":       {err: &net.OpError{Op: "read", Err: net.ErrClosed}, outage: true},
		"a timeout":             {err: context.DeadlineExceeded, outage: true},
		"a shutdown":            {err: code("57P01"), outage: true},
		"a full disk":           {err: code("53100"), outage: true},
		"a standby":             {err: code("25006"), outage: true},
		"bad bytes":             {err: code("22021"), rejection: true},
		"a violated check":      {err: code("23514"), rejection: true},
		"a trigger's objection": {err: code("P0001"), rejection: true},
	} {
		if outage, rejection := database.IsOutage(c.err), database.IsRejection(c.err); outage != c.outage || rejection != c.rejection {
			t.Errorf("%s: outage is %t and rejection %t", name, outage, rejection)
		}
	}
}

func TestWhereNumbersItsArgumentsInOrder(t *testing.T) {
	t.Parallel()
	var where database.Where
	if clause := where.String(); clause != "" {
		t.Errorf("no conditions give %q", clause)
	}
	where.And("a = ?", "?")
	where.And("(b, c) > (?, ?)", 2, 3)
	got := where.String() + " LIMIT " + where.Param(4)
	if got != " WHERE a = $1 AND (b, c) > ($2, $3) LIMIT $4" || !slices.Equal(where.Args, []any{"?", 2, 3, 4}) {
		t.Errorf("got %q with %v", got, where.Args)
	}
}
