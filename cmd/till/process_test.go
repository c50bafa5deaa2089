package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/till/internal/localpg"
	"example.com/till/internal/pgtest"
	"example.com/till/internal/shoptest"
)

// asTill is the variable that makes the test binary the command.
const asTill = "RUN_AS_TILL"

func TestMain(m *testing.M) {
	if os.Getenv(asTill) != "" {
		main()
	}
	os.Exit(m.Run())
}

// A process is a run of the command.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr output
}

type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(text)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

// start runs till with the variables, and none of the TILL_* or PG* ones of whoever runs the tests.
func start(t *testing.T, variables []string, args ...string) *process {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	p := &process{Cmd: exec.CommandContext(ctx, os.Args[0], args...), t: t}
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TILL_") || strings.HasPrefix(v, "PG") })
	p.Env = slices.Concat(inherited, []string{"TILL_RATE_LIMITS=off"}, variables, []string{asTill + "=1"})
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	t.Cleanup(func() {
		cancel()
		_ = p.Wait()
	})
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *process) exits(status int) *process {
	p.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != status {
		p.t.Fatalf("till %v: got %v, want exit status %d\n%s", p.Args[1:], err, status, &p.stderr)
	}
	return p
}

func (p *process) signal(signal os.Signal) *process {
	p.t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
	return p
}

// says waits for the pattern in an output, and returns its last group.
func (p *process) says(out *output, pattern string) (found string) {
	p.t.Helper()
	shoptest.Eventually(p.t, func() error {
		match := regexp.MustCompile(pattern).FindStringSubmatch(out.String())
		if match == nil {
			return fmt.Errorf("till %v has not said %s:\n%s\n%s", p.Args[1:], pattern, &p.stdout, &p.stderr)
		}
		found = match[len(match)-1]
		return nil
	})
	return found
}

// serve returns a running server, and its URL.
func serve(t *testing.T, variables ...string) (*process, string) {
	t.Helper()
	p := start(t, variables, "serve", "--listen", "127.0.0.1:0")
	return p, p.says(&p.stdout, `Health +(http://127\.0\.0\.1:\d+)/health\n`)
}

// dataDir returns a new data directory. No server outlives the test there.
func dataDir(t *testing.T) string {
	t.Helper()
	options := localpg.Options{Dir: t.TempDir(), BinDirs: []string{pgtest.Binaries(t)}, NoDownload: true}
	t.Cleanup(func() {
		if _, err := os.Stat(pidFile(options.Dir)); errors.Is(err, os.ErrNotExist) {
			return
		}
		server, err := localpg.Start(context.Background(), options)
		if err == nil {
			err = server.Abort()
		}
		if err != nil {
			t.Error(err)
		}
	})
	return options.Dir
}

func pidFile(dir string) string { return dir + "/till-postgres/pg/data/postmaster.pid" }
