package pgtest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"example.com/till/internal/localpg"
)

// Cluster is a Postgres server of one test's own.
type Cluster struct {
	t       testing.TB
	bin     string
	options localpg.Options
	scratch *scratch
	server  *localpg.Server
	url     string
}

// Start returns a running cluster, which is removed when the test ends. It does not need Main.
func Start(t testing.TB) *Cluster {
	t.Helper()
	c := newCluster(t)
	t.Cleanup(func() { check(t, c.remove()) })
	return c
}

// URL is the superuser's URL of the database "postgres". A restart does not change it.
func (c *Cluster) URL() string { return c.url }

// Tool is the path of a program of the server's version, such as pg_dump.
func (c *Cluster) Tool(name string) string { return filepath.Join(c.bin, name) }

// Crash stops the server at once, with no checkpoint. It stays down until Restart.
func (c *Cluster) Crash() {
	c.t.Helper()
	check(c.t, c.server.Abort())
}

// Restart stops the server if it runs, and returns once it accepts connections again.
func (c *Cluster) Restart() {
	c.t.Helper()
	check(c.t, c.server.Close())
	check(c.t, c.start())
}

// Binaries returns the directory of the installed Postgres, for a test that starts its own
// in some other way. With none installed it skips the test, or fails it in CI.
func Binaries(t testing.TB) string {
	t.Helper()
	bin, err := localpg.Installed(context.Background())
	if errors.Is(err, localpg.ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	check(t, err)
	return bin
}

func newCluster(t testing.TB) *Cluster {
	t.Helper()
	bin := Binaries(t)
	scratch, err := newScratch()
	check(t, err)
	c := &Cluster{t: t, bin: bin, scratch: scratch, options: localpg.Options{
		Dir: scratch.dir, BinDirs: []string{bin}, NoDownload: true, Settings: settings(t),
	}}
	if err := c.start(); err != nil {
		check(t, errors.Join(err, scratch.remove()))
	}
	c.url = c.server.URL()
	return c
}

func settings(t testing.TB) map[string]string {
	if isBenchmark(t) {
		return map[string]string{"max_connections": "400"}
	}
	return map[string]string{
		"max_connections": "400", "fsync": "off", "full_page_writes": "off",
		"shared_buffers": "64MB", "wal_init_zero": "off",
	}
}

func (c *Cluster) start() error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	server, err := localpg.Start(ctx, c.options)
	if err == nil {
		c.server = server
	}
	return err
}

func (c *Cluster) remove() error {
	return errors.Join(c.server.Abort(), c.scratch.remove())
}
