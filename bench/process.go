package bench

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A Usage is what a process cost, without Postgres's share.
type Usage struct {
	Wall, CPU time.Duration
	// PeakMB is the largest resident set. Linux starts a child's at its parent's peak,
	// so a benchmark that reports it must itself stay small.
	PeakMB float64
}

// A Process is a run of till.
type Process struct {
	*exec.Cmd
	b       *testing.B
	stdout  *bufio.Scanner
	log     *os.File
	started time.Time
}

// Start runs till on the shop's databases, with none of the TILL_* or PG* variables of whoever runs the benchmark.
func (s *Shop) Start(args ...string) *Process {
	s.b.Helper()
	log, err := os.CreateTemp(s.b.TempDir(), "log")
	check(s.b, err)
	p := &Process{Cmd: exec.CommandContext(s.b.Context(), string(s.binary), args...), b: s.b, log: log}
	p.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TILL_") || strings.HasPrefix(v, "PG") })
	p.Env, p.Stderr = append(p.Env, "TILL_DATABASE_URL="+s.Postgres.URL(), "TILL_ADMIN_KEY="+AdminKey, "TILL_RATE_LIMITS=off"), log
	stdout, err := p.StdoutPipe()
	check(s.b, err)
	p.stdout, p.started = bufio.NewScanner(stdout), time.Now()
	check(s.b, p.Start())
	s.b.Cleanup(func() { _, _ = p.Wait(), log.Close() }) // the end of the context has killed it
	return p
}

// Run runs a command, which must succeed.
func (s *Shop) Run(args ...string) Usage {
	s.b.Helper()
	return s.Start(args...).finish()
}

func (p *Process) finish() Usage {
	p.b.Helper()
	var said strings.Builder
	for p.stdout.Scan() {
		said.WriteString(p.stdout.Text() + "\n")
	}
	if err := p.Wait(); err != nil {
		p.b.Fatalf("till %v: %v\n%.2000s%s", p.Args[1:], err, said.String(), p.endOfLog())
	}
	state := p.ProcessState
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes, not kilobytes
		peak /= 1024
	}
	return Usage{time.Since(p.started), state.UserTime() + state.SystemTime(), peak}
}

func (p *Process) endOfLog() []byte {
	if _, err := p.log.Seek(-2000, io.SeekEnd); err != nil {
		_, _ = p.log.Seek(0, io.SeekStart)
	}
	end, _ := io.ReadAll(p.log)
	return end
}

// A Server is a running "till serve".
type Server struct {
	*Process
	Address string
}

var healthLine = regexp.MustCompile(`http://(127\.0\.0\.1:\d+)/health`)

// Serve starts a server with further flags. Each call adds a replica.
func (s *Shop) Serve(flags ...string) *Server {
	s.b.Helper()
	p := s.Start(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	for p.stdout.Scan() {
		if match := healthLine.FindStringSubmatch(p.stdout.Text()); match != nil {
			return &Server{p, match[1]}
		}
	}
	s.b.Fatalf("till serve did not start:\n%s", p.endOfLog())
	return nil
}

// Stop shuts the server down, and returns what its whole life cost.
func (s *Server) Stop() Usage {
	s.b.Helper()
	check(s.b, s.Process.Process.Signal(syscall.SIGTERM))
	return s.finish()
}
