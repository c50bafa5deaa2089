package localpg_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"example.com/till/internal/pgtest"
)

func TestAKilledTillLeavesAServerToAttachTo(t *testing.T) {
	dir := t.TempDir()
	process := startTill(t, dir, nil)
	expect(t, process.url, store, "")
	pid := postmaster(t, dir)
	must(t, process.Process.Kill())
	_ = process.Wait()

	server := start(t, options(dir))
	expect(t, server.URL(), recall, "stored")
	if postmaster(t, dir) != pid {
		t.Error("the server was restarted")
	}
	must(t, server.Close())
	expectStopped(t, dir)
}

func TestAKilledPostgresComesBackDespiteABusyOrphan(t *testing.T) {
	dir := t.TempDir()
	url := start(t, options(dir)).URL()
	expect(t, url, store, "")
	ctx, cancel := context.WithCancel(t.Context())
	var spinner sync.WaitGroup
	defer spinner.Wait()
	defer cancel()
	spinner.Go(func() { _, _ = query(ctx, url, "SET statement_timeout = '2min'; DO 'BEGIN LOOP END LOOP; END'") })
	eventually(t, url, "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'SET%' AND state = 'active'", "1")

	pid := postmaster(t, dir)
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	eventually(t, url, recall, "stored")
	if postmaster(t, dir) == pid {
		t.Error("the server was not restarted")
	}
}

func TestBothKilledAndThePidReused(t *testing.T) {
	dir := t.TempDir()
	process := startTill(t, dir, nil)
	expect(t, process.url, store, "")
	pid := postmaster(t, dir)
	must(t, process.Process.Kill())
	_ = process.Wait()
	must(t, syscall.Kill(pid, syscall.SIGKILL))

	stranger := startStranger(t, dataFile(dir, ""))
	for _, file := range []string{"postmaster.pid", "../.s.PGSQL.5432.lock"} {
		_, rest, _ := strings.Cut(read(t, dataFile(dir, file)), "\n")
		write(t, dataFile(dir, file), strconv.Itoa(stranger)+"\n"+rest)
	}
	server := start(t, options(dir))
	expect(t, server.URL(), recall, "stored")
	must(t, server.Close())
	if ended, err := syscall.Wait4(stranger, nil, syscall.WNOHANG, nil); ended != 0 {
		t.Errorf("the stranger was ended (%v)", err)
	}
}

// startStranger starts an unrelated process of the user who owns path.
func startStranger(t *testing.T, path string) int {
	t.Helper()
	cmd := exec.Command("cat")
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner(t, path)}}
	}
	input, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { input.Close(); _ = cmd.Wait() })
	return cmd.Process.Pid
}

func TestAnInitdbKilledHalfwayIsRedone(t *testing.T) {
	dir, bin := t.TempDir(), openTempDir(t)
	must(t, os.Symlink(filepath.Join(pgtest.Binaries(t), "postgres"), filepath.Join(bin, "postgres")))
	write(t, filepath.Join(bin, "initdb"), "#!/bin/sh\nmkdir \"$2\" && echo 15 >\"$2/PG_VERSION\" && kill -9 $$\n")
	must(t, os.Chmod(filepath.Join(bin, "initdb"), 0o755))
	dying := options(dir)
	dying.BinDirs = []string{bin}
	refused(t, dying, "initdb failed")
	read(t, dataFile(dir, "../data.new/PG_VERSION"))

	expect(t, start(t, options(dir)).URL(), "SELECT 1", "1")
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	pgtest.Binaries(t)
	wrong := options(t.TempDir())
	wrong.Settings["max_connections"] = "many"
	refused(t, wrong, `invalid value for parameter "max_connections"`, "postgres.log")
}

func TestWhatCannotBeUsedIsLeftAlone(t *testing.T) {
	for file, phrase := range map[string]string{
		"notes.txt":                        "is not empty",
		"PG_VERSION":                       "is not empty",
		"till-postgres/pg/data/base/1":     "has no valid PG_VERSION",
		"till-postgres/pg/data/PG_VERSION": "the data needs version 99",
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, file), "99\n")
		refused(t, options(dir), phrase)
		if read(t, filepath.Join(dir, file)) != "99\n" {
			t.Errorf("%s was changed", file)
		}
	}
}
