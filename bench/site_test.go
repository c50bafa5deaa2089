package bench

import (
	"os"
	"runtime/debug"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/pgtest"
	"example.com/till/internal/tilltest"
)

// logs are the services that keep one.
var logs = []string{"orders", "inventory", "wallet", "shipping", "invoicing", "catalog"}

// A site is a durable Postgres, and the means to run till on it.
type site struct {
	*tilltest.Site
	b *testing.B
}

// newSite starts a Postgres with the private Postgres's settings, but for those given as "name = value".
func newSite(b *testing.B, settings ...string) site {
	s := siteOn(b, pgtest.Start(b))
	if *sharedBuffers != "" {
		settings = append(settings, "shared_buffers = '"+*sharedBuffers+"'")
	}
	for _, setting := range settings {
		s.Exec("postgres", "ALTER SYSTEM SET "+setting)
	}
	if len(settings) > 0 {
		s.Restart()
	}
	return s
}

// siteOn has till log every request, as it does by default.
func siteOn(b *testing.B, cluster *pgtest.Cluster) site {
	return site{tilltest.NewSiteOn(b, cluster, "TILL_LOG_LEVEL=info"), b}
}

// start first lowers this process's peak memory, from which Linux would count the child's.
func (s site) start(args ...string) *tilltest.Process {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // other systems have no need
	return s.Till(args...)
}

// run runs a command of till, which must succeed.
func (s site) run(args ...string) tilltest.Usage { return s.start(args...).Usage() }

// connect returns a connection to a service's database, which the caller must close.
func (s site) connect(service string) *pgx.Conn {
	conn, err := pgx.Connect(s.b.Context(), s.DatabaseURL("till_"+service))
	check(s.b, err)
	return conn
}

// value returns the one value that a query selects in a service's database.
func value[T any](s site, service, query string, args ...any) (selected T) {
	s.b.Helper()
	conn := s.connect(service)
	defer conn.Close(s.b.Context())
	check(s.b, conn.QueryRow(s.b.Context(), query, args...).Scan(&selected))
	return selected
}

// events counts those in the services' logs.
func (s site) events(services ...string) (total int) {
	for _, service := range services {
		total += value[int](s, service, `SELECT coalesce(max(position), 0) FROM events`)
	}
	return total
}

// checkpoint writes out what earlier work has left in Postgres's buffers, so that the next measurement does not pay for it.
func (s site) checkpoint() { s.Exec("postgres", `CHECKPOINT`) }
