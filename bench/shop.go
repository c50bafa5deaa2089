// Package bench measures the real till binary, as a child process on a durable Postgres of its own.
// Its benchmarks do nothing in a plain test run:
//
//	go test ./bench -run '^$' -bench Operate
package bench

import (
	"net/url"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/pgtest"
)

// AdminKey is the admin key of every shop.
const AdminKey = "till_admin_only_ever_used_in_benchmarks"

// Logs are the services that keep a log.
var Logs = []string{"orders", "inventory", "wallet", "shipping", "invoicing", "catalog"}

// A Binary is the path of a built till.
type Binary string

// Build compiles till from the working tree.
func Build(b *testing.B) Binary {
	b.Helper()
	path := filepath.Join(b.TempDir(), "till")
	if said, err := exec.CommandContext(b.Context(), "go", "build", "-o", path, "example.com/till/cmd/till").CombinedOutput(); err != nil {
		b.Fatalf("building till: %v\n%s", err, said)
	}
	return Binary(path)
}

// A Shop is a Postgres server, and the means to run till on it. Nothing of it outlives the benchmark.
type Shop struct {
	Postgres *pgtest.Cluster

	b      *testing.B
	binary Binary
}

// NewShop starts an empty Postgres.
func NewShop(b *testing.B, binary Binary) *Shop {
	b.Helper()
	return &Shop{Postgres: pgtest.Start(b), b: b, binary: binary}
}

// Connect returns a connection to a service's database, which the caller must close.
func (s *Shop) Connect(service string) *pgx.Conn {
	s.b.Helper()
	address, err := url.Parse(s.Postgres.URL())
	check(s.b, err)
	address.Path = "/till_" + service
	conn, err := pgx.Connect(s.b.Context(), address.String())
	check(s.b, err)
	return conn
}

// Value returns the one value that a query selects in a service's database.
func Value[T any](s *Shop, service, query string, args ...any) (value T) {
	s.b.Helper()
	conn := s.Connect(service)
	defer conn.Close(s.b.Context())
	check(s.b, conn.QueryRow(s.b.Context(), query, args...).Scan(&value))
	return value
}

// Exec runs statements in a service's database.
func (s *Shop) Exec(service, statements string) {
	s.b.Helper()
	conn := s.Connect(service)
	defer conn.Close(s.b.Context())
	_, err := conn.Exec(s.b.Context(), statements)
	check(s.b, err)
}

// Events counts the events in the services' logs.
func (s *Shop) Events(services ...string) (total int) {
	s.b.Helper()
	for _, service := range services {
		total += Value[int](s, service, `SELECT coalesce(max(position), 0) FROM events`)
	}
	return total
}

// Checkpoint writes out what earlier work has left in Postgres's buffers, so that the next measurement does not pay for it.
func (s *Shop) Checkpoint() {
	s.b.Helper()
	s.Exec("orders", `CHECKPOINT`)
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
