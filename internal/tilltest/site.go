package tilltest

import (
	"context"
	"crypto/rand"
	"net/url"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/app"
	"example.com/till/internal/pgtest"
	"example.com/till/internal/shoptest"
)

// A Site is a Postgres server, and the settings with which till uses it.
type Site struct {
	*pgtest.Cluster
	Settings []string // variables; of two with one name, the later counts

	t testing.TB
}

// NewSite returns a running server with no shop on it yet.
func NewSite(t testing.TB, settings ...string) *Site {
	t.Helper()
	return NewSiteOn(t, pgtest.Start(t), settings...)
}

// NewSiteOn is NewSite with a server that the test has started.
func NewSiteOn(t testing.TB, cluster *pgtest.Cluster, settings ...string) *Site {
	usual := []string{"TILL_DATABASE_URL=" + cluster.URL(), "TILL_ADMIN_KEY=" + shoptest.AdminKey, "TILL_RATE_LIMITS=off"}
	return &Site{Cluster: cluster, Settings: append(usual, settings...), t: t}
}

// Till starts a command with the site's settings.
func (s *Site) Till(args ...string) *Process {
	s.t.Helper()
	return Start(s.t, s.Settings, args...)
}

// A Replica is a process of "till serve", and a test's view of its shop.
type Replica struct {
	*Process
	*shoptest.Shop
	Name string // the application_name of its connections
}

// Stop is that of the process.
func (r *Replica) Stop() {
	r.t.Helper()
	r.Process.Stop()
}

// Serve returns a replica once it is listening.
func (s *Site) Serve() *Replica {
	s.t.Helper()
	return s.ServeAtOnce(1)[0]
}

// ServeAtOnce starts n replicas at the same moment, and returns once all are listening.
func (s *Site) ServeAtOnce(n int) []*Replica {
	s.t.Helper()
	replicas := make([]*Replica, n)
	for i := range replicas {
		name := "replica-" + rand.Text()[:8]
		settings := slices.Concat(s.Settings, []string{"PGAPPNAME=" + name})
		replicas[i] = &Replica{Name: name, Process: Start(s.t, settings, "serve", "--listen", "127.0.0.1:0")}
	}
	var databases app.Databases
	for service, url := range databases.ByService() {
		*url = s.DatabaseURL("till_" + service)
	}
	for _, r := range replicas {
		r.Shop = shoptest.Outside(s.t, r.Says(`Health +(http://\S+)/health\n`), databases)
	}
	return replicas
}

// DatabaseURL returns the superuser's URL of a database, past any pooler.
func (s *Site) DatabaseURL(name string) string {
	s.t.Helper()
	address, err := url.Parse(s.URL())
	check(s.t, err)
	address.Path = "/" + name
	return address.String()
}

// Exec runs statements in a database. Any transaction that they leave open lasts until end is called, or the test ends.
func (s *Site) Exec(database string, statements ...string) (end func()) {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.DatabaseURL(database))
	check(s.t, err)
	end = func() { _ = conn.Close(context.Background()) }
	s.t.Cleanup(end)
	for _, statement := range statements {
		_, err := conn.Exec(s.t.Context(), statement)
		check(s.t, err)
	}
	if conn.PgConn().TxStatus() == 'I' {
		end()
	}
	return end
}

// Settle waits until every order has ended and every relay has nothing left, and then
// requires that there is no dead letter and that "till verify" and "till audit" pass.
func (s *Site) Settle(r *Replica) {
	s.t.Helper()
	r.Admin.Until("admin/orders?settled=false&limit=1", `{"items": []}`)
	if r.Public.Get("/health").Text("checks.broker") != "" { // no checkpoint says what a broker has delivered
		r.Admin.Until("admin/audit", `{"pending": 0}`)
	} else {
		drainRelays(r)
	}
	r.Admin.Get("admin/dead-letters").Is(200, `{"items": []}`)
	s.Till("verify").Exits(0)
	s.Till("audit").Exits(0).Says(`The books are right: \d+ events read, 0 orders still on their way`)
}

func drainRelays(r *Replica) {
	for service := range r.Config.ByService() {
		if len(r.SQL(service, `SELECT tablename FROM pg_tables WHERE tablename = 'dead_letters'`)) > 0 {
			for _, relay := range r.SQL(service, `SELECT name FROM checkpoints`) {
				r.Drain(relay)
			}
		}
	}
}
