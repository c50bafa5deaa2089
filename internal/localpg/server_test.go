package localpg_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"example.com/till/internal/localpg"
	"example.com/till/internal/pgtest"
)

func TestDataOutlivesTheServerAndAMove(t *testing.T) {
	dir, moved := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	server := start(t, localpg.Options{Dir: dir, NoDownload: true})
	expect(t, server.URL(), `SELECT string_agg(current_setting(name), ' ') FROM unnest(
		'{server_encoding, fsync, synchronous_commit, full_page_writes, max_wal_size, listen_addresses}'::text[]) name`,
		"UTF8 on on on 4GB ")
	expect(t, server.URL(), "SELECT datcollate FROM pg_database WHERE datname = 'template1'", "C")
	expect(t, server.URL(), store, "")
	must(t, server.Close())
	expectStopped(t, dir)

	must(t, exec.Command("cp", "-R", dir, moved).Run()) // as root, this also changes the owner
	expect(t, start(t, options(moved)).URL(), recall, "stored")
}

func TestConcurrentStartsShareOneServerUntilTheLastLeaves(t *testing.T) {
	pgtest.Binaries(t)
	dir := t.TempDir()
	servers := make([]*localpg.Server, 5)
	var group errgroup.Group
	for i := range servers {
		group.Go(func() (err error) {
			if servers[i], err = localpg.Start(t.Context(), options(dir)); err == nil {
				t.Cleanup(func() { must(t, servers[i].Close()) })
			}
			return err
		})
	}
	must(t, group.Wait())
	pid := postmaster(t, dir)
	other := startTill(t, dir, nil)
	for _, server := range servers {
		expect(t, server.URL(), "SELECT 1", "1")
		must(t, server.Close())
	}
	expect(t, other.url, "SELECT 1", "1")
	if postmaster(t, dir) != pid {
		t.Error("the server was restarted")
	}
	must(t, other.quit())
	expectStopped(t, dir)
}

func TestCtrlCDoesNotReachPostgres(t *testing.T) {
	dir := t.TempDir()
	process := startTill(t, dir, nil)
	pid := postmaster(t, dir)
	must(t, syscall.Kill(-process.Process.Pid, syscall.SIGINT))
	process.output.Scan()
	expect(t, process.url, "SELECT 1", "1")
	if postmaster(t, dir) != pid {
		t.Error("the server was restarted")
	}
	must(t, process.quit())
	expectStopped(t, dir)
}

func TestAwkwardDirectories(t *testing.T) {
	for name, dir := range map[string]string{
		"quotes": `a 'b' "c" $d+%`,
		"comma":  "é,b",
		"long":   strings.Repeat("long-name/", 30),
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(openTempDir(t))
			server := start(t, options(dir))
			t.Chdir("/")
			expect(t, server.URL(), store, "")
			psql := exec.Command(filepath.Join(pgtest.Binaries(t), "psql"), "-XAtc", recall, server.URL())
			if output, err := psql.CombinedOutput(); string(output) != "stored\n" {
				t.Errorf("psql: %s %v", output, err)
			}
		})
	}
}

func TestTheUsersVariablesDoNotLeakIn(t *testing.T) {
	for name, value := range map[string]string{
		"PGDATA": t.TempDir(), "PGHOST": t.TempDir(), "PGPORT": "1", "PGUSER": "stranger", "PGDATABASE": "other",
		"PGSSLMODE": "require", "PGOPTIONS": "-c default_transaction_read_only=on", "PGTARGETSESSIONATTRS": "standby",
		"PGDATESTYLE": "German", "PGCLIENTENCODING": "LATIN1", "LC_ALL": "no_SUCH.locale",
	} {
		t.Setenv(name, value)
	}
	server := start(t, options(t.TempDir()))
	expect(t, server.URL(), store+"; SELECT current_setting('DateStyle') || ' ' || current_setting('client_encoding')", "ISO, MDY UTF8")
}

func TestTheDefaultDirectoryIsAbsolute(t *testing.T) {
	t.Setenv("HOME", "/home/someone")
	t.Setenv("XDG_DATA_HOME", "relative")
	if dir, err := localpg.DefaultDir(); err != nil || !filepath.IsAbs(dir) {
		t.Errorf("DefaultDir() = %q, %v", dir, err)
	}
}

// openTempDir has a short path, which every user may pass through.
func openTempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "localpg-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, os.Chmod(dir, 0o755))
	return dir
}
