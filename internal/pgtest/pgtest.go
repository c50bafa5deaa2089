// Package pgtest gives tests a real Postgres that they start themselves, from installed binaries.
//
// No process or file outlives the tests, even if they are killed. Tests run without fsync, which
// only a power cut could reveal; benchmarks get the durability and settings of production.
// With no Postgres installed a test is skipped, or fails if the variable CI is set.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const timeout = 2 * time.Minute

// shared is global because TestMain has no other way to hand something to the tests.
var shared struct {
	sync.Mutex
	clusters map[bool]*Cluster // by whether they are durable; nil outside Main
}

// Main runs the tests, removes the cluster that they shared, and returns the exit code:
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
func Main(m *testing.M) int {
	shared.clusters = map[bool]*Cluster{}
	code := m.Run()
	shared.Lock()
	defer shared.Unlock()
	for _, cluster := range shared.clusters {
		if err := cluster.remove(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest:", err)
			code = max(code, 1)
		}
	}
	shared.clusters = nil
	return code
}

// Database returns the superuser's URL of a new, empty database, which is dropped when the test
// ends. The cluster is shared with the package's other tests, and needs Main.
func Database(t testing.TB) string {
	t.Helper()
	admin := sharedCluster(t).URL()
	name := "test_" + strings.ToLower(rand.Text()[:12])
	check(t, execute(admin, "CREATE DATABASE "+name))
	t.Cleanup(func() { check(t, execute(admin, "DROP DATABASE "+name+" WITH (FORCE)")) })
	address, err := url.Parse(admin)
	check(t, err)
	address.Path = "/" + name
	return address.String()
}

func sharedCluster(t testing.TB) *Cluster {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.clusters == nil {
		t.Fatal("pgtest.Database needs: func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }")
	}
	durable := isBenchmark(t)
	if shared.clusters[durable] == nil {
		shared.clusters[durable] = newCluster(t)
	}
	return shared.clusters[durable]
}

func execute(address, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

func isBenchmark(t testing.TB) bool {
	_, ok := t.(*testing.B)
	return ok
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
}
