// Package tilltest runs the real till binary on a Postgres of the test's own, so that a test can
// kill, freeze and crash them under load. The test's package needs:
//
//	func TestMain(m *testing.M) { os.Exit(tilltest.Main(m)) }
package tilltest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/till/internal/pgtest"
	"example.com/till/internal/shoptest"
)

const exitLimit = 2 * time.Minute

// binary is global because TestMain has no other way to hand something to the tests.
var binary string

// Main builds till, runs the tests and returns the exit code.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "tilltest-")
	if err != nil {
		fmt.Fprintln(os.Stderr, "tilltest:", err)
		return 1
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "till")
	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, "tilltest:", err)
		return 1
	}
	return m.Run()
}

// build works in till's own module, so that tests in another get the binary that users get.
func build() error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "example.com/till").Output()
	if err != nil {
		return fmt.Errorf("finding till: %w", err)
	}
	if output, err := exec.Command("go", "build", "-C", strings.TrimSpace(string(root)), "-buildvcs=false", "-o", binary, "./cmd/till").CombinedOutput(); err != nil {
		return fmt.Errorf("building till: %w\n%s", err, output)
	}
	return nil
}

// A Process is one run of till. It does not outlive the test.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output string // the file that has both standard output and standard error
	ended  chan struct{}
	wall   time.Duration // once it has ended
}

// Start runs till with the variables, and none of the TILL_* or PG* ones of whoever runs the tests.
func Start(t testing.TB, variables []string, args ...string) *Process {
	t.Helper()
	return StartProgram(t, binary, variables, args...)
}

// StartProgram is [Start] for another program.
func StartProgram(t testing.TB, program string, variables []string, args ...string) *Process {
	t.Helper()
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	check(t, err)
	defer output.Close()
	p := &Process{t: t, cmd: exec.Command(program, args...), output: output.Name(), ended: make(chan struct{})}
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TILL_") || strings.HasPrefix(v, "PG") })
	p.cmd.Env = slices.Concat(inherited, []string{"TILL_LOG_LEVEL=warn"}, variables)
	p.cmd.Stdout, p.cmd.Stderr = output, output
	pgtest.Tether(t, p.cmd)
	started := time.Now()
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // Exits judges the outcome
		p.wall = time.Since(started)
	}()
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			t.Logf("%v", p)
		}
	})
	return p
}

// Output returns all that the process has written so far.
func (p *Process) Output() string {
	text, _ := os.ReadFile(p.output)
	return string(text)
}

func (p *Process) String() string {
	output := p.Output()
	return fmt.Sprintf("%s %s:\n%s", filepath.Base(p.cmd.Path), strings.Join(p.cmd.Args[1:], " "), output[max(0, len(output)-4000):])
}

// Says waits for the pattern in the output, and returns its last group.
func (p *Process) Says(pattern string) string {
	p.t.Helper()
	var match []string
	shoptest.Eventually(p.t, func() error {
		running := p.Running()
		if match = regexp.MustCompile(pattern).FindStringSubmatch(p.Output()); match == nil && running {
			return fmt.Errorf("till has not said %s", pattern)
		}
		return nil
	})
	if match == nil {
		p.t.Fatalf("till %v has ended without saying %s", p.cmd.Args[1:], pattern)
	}
	return match[len(match)-1]
}

// Running reports whether the process is still there.
func (p *Process) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Exits waits for the process to end, and ends the test unless it has that status.
func (p *Process) Exits(status int) *Process {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(exitLimit):
		p.t.Fatalf("till %v is still running after %v", p.cmd.Args[1:], exitLimit)
	}
	if p.cmd.ProcessState.ExitCode() != status {
		p.t.Fatalf("till %v: got %v, want exit status %d", p.cmd.Args[1:], p.cmd.ProcessState, status)
	}
	return p
}

// Stop sends SIGTERM, and requires a clean exit.
func (p *Process) Stop() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	p.Exits(0)
}

// Kill sends SIGKILL, and returns once the process is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may be gone already
	<-p.ended
}

// Freeze sends SIGSTOP. Threads may run on for a moment, so on Linux it waits until none does.
func (p *Process) Freeze() {
	p.t.Helper()
	p.Signal(syscall.SIGSTOP)
	shoptest.Eventually(p.t, func() error {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", p.cmd.Process.Pid))
		for _, thread := range threads {
			if status, _ := os.ReadFile(thread); running.Match(status) {
				return fmt.Errorf("%s still runs", thread)
			}
		}
		return nil
	})
}

var running = regexp.MustCompile(`State:\s+[RSD]`)

// Thaw sends SIGCONT.
func (p *Process) Thaw() { p.Signal(syscall.SIGCONT) }

// Signal ends the test if the process is gone.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	check(p.t, p.cmd.Process.Signal(signal))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("tilltest: %v", err)
	}
}
