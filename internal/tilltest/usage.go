package tilltest

import (
	"runtime"
	"syscall"
	"time"
)

// A Usage is what a process cost, without Postgres's share.
type Usage struct {
	Wall time.Duration
	// PeakMB is the largest resident set. Linux starts a child's at its parent's peak.
	PeakMB float64
}

// Usage waits for the process to end well, and returns what its whole life cost.
func (p *Process) Usage() Usage {
	p.t.Helper()
	peak := float64(p.Exits(0).cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes, not kilobytes
		peak /= 1024
	}
	return Usage{p.wall, peak}
}

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }
