package faults

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/tilltest"
)

func pooledSite(t *testing.T) *tilltest.Site {
	t.Helper()
	site := tilltest.NewSite(t)
	// Only Till's own setting, on every backend, keeps its writers right here.
	site.Exec("postgres", `ALTER ROLE postgres SET default_transaction_isolation = 'serializable'`)
	site.Settings = append(site.Settings, "TILL_DATABASE_URL="+site.PgBouncer())
	return site
}

func TestEverythingWorksBehindPgBouncerInTransactionMode(t *testing.T) {
	t.Parallel()
	site, dir := pooledSite(t), t.TempDir()
	replicas := site.ServeAtOnce(2)
	load := tilltest.NewLoad(t, replicas[0]).On(replicas...)
	site.Till("rebuild", "--all").Exits(0)
	site.Till("backup", t.TempDir()).Exits(0)
	before := load.Acknowledged()
	site.Till("backup", dir).Exits(0)
	load.Flows(replicas...)
	load.Check(site, replicas[1])
	for _, r := range replicas {
		if r.Stop(); strings.Contains(r.Output(), "level=") {
			t.Error("a replica has logged a warning or an error")
		}
	}
	requireSettings(t, site)

	next := pooledSite(t)
	next.Till("restore", dir).Exits(0)
	load.Settled(next, next.Serve(), before)
}

// requireSettings looks at a backend that Till has never spoken to.
func requireSettings(t *testing.T, site *tilltest.Site) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), site.DatabaseURL("till_orders"))
	check(t, err)
	defer conn.Close(t.Context())
	var settings string
	check(t, conn.QueryRow(t.Context(), `SELECT current_setting('enable_seqscan') || ', ' || current_setting('transaction_isolation')`).Scan(&settings))
	if settings != "off, read committed" {
		t.Errorf("a new backend has the settings %s", settings)
	}
}
