package pgtest

import (
	"os/exec"
	"syscall"
	"testing"
)

// Tether starts a command that outlives neither the test nor, even if that is killed, the test's process.
func Tether(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	// The guard leads a new process group, and kills that group at the end of its input.
	guard := exec.Command("/bin/sh", "-c", `read -r _; kill -KILL 0`)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	check(t, err)
	check(t, guard.Start())
	t.Cleanup(func() {
		_ = lifeline.Close()
		_ = guard.Wait() // it has killed itself too
	})
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, guard.Process.Pid
	check(t, cmd.Start())
}

// DataDir returns an empty directory for a private Postgres. Neither outlives the test.
func DataDir(t testing.TB) string {
	t.Helper()
	Binaries(t)
	scratch, err := newScratch()
	check(t, err)
	t.Cleanup(func() { check(t, scratch.remove()) })
	return scratch.dir
}
