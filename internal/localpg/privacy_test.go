package localpg_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"example.com/till/internal/pgtest"
)

const nobody = 65534

func needsRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 || runtime.GOOS != "linux" {
		t.Skip("acting as other users takes root on Linux")
	}
}

func TestRootsServerIsClosedEvenToTheUserItRunsAs(t *testing.T) {
	needsRoot(t)
	dir := openTempDir(t)
	url := start(t, options(dir)).URL()
	account := owner(t, dataFile(dir, ""))
	for _, uid := range []uint32{nobody, account} {
		expectShutOut(t, uid, url)
		expectShutOut(t, uid, fmt.Sprintf("host=/proc/%d/fd/3 port=5432 user=postgres", postmaster(t, dir)))
	}
}

func TestRootsClosedDirectoryStaysClosed(t *testing.T) {
	needsRoot(t)
	parent := t.TempDir()
	must(t, os.Chmod(parent, 0o700))
	expect(t, start(t, options(filepath.Join(parent, "data"))).URL(), store+"; CHECKPOINT; "+recall, "stored")
	if info, err := os.Stat(parent); err != nil || info.Mode().Perm() != 0o700 || owner(t, parent) != 0 {
		t.Errorf("the parent was changed: %v, %v", info, err)
	}
}

func TestAnOrdinaryUsersServerIsTheirsAlone(t *testing.T) {
	needsRoot(t)
	parent := openTempDir(t)
	must(t, os.Chown(parent, nobody, nobody))
	dir := filepath.Join(parent, `it's "my" $data`)
	process := startTill(t, dir, &syscall.Credential{Uid: nobody, Gid: nobody})
	expect(t, process.url, "SELECT 1", "1")
	expectShutOut(t, nobody-1, process.url)
	refused(t, options(dir), "run till as that user")
	must(t, process.quit())
	expectStopped(t, dir)
}

func expectShutOut(t *testing.T, uid uint32, url string) {
	t.Helper()
	psql := exec.Command(filepath.Join(pgtest.Binaries(t), "psql"), "-Xc", "SELECT 1", url)
	psql.Dir, psql.Env = "/", []string{"LC_ALL=C"}
	psql.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
	if output, err := psql.CombinedOutput(); !strings.Contains(string(output), "Permission denied") {
		t.Errorf("user %d at %s: %s %v", uid, url, output, err)
	}
}

func owner(t *testing.T, path string) uint32 {
	t.Helper()
	var stat syscall.Stat_t
	must(t, syscall.Stat(path, &stat))
	return stat.Uid
}
