package localpg_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"go.uber.org/goleak"

	"example.com/till/internal/localpg"
	"example.com/till/internal/pgtest"
)

const childDir = "LOCALPG_TEST_CHILD"

func TestMain(m *testing.M) {
	if dir := os.Getenv(childDir); dir != "" {
		if err := actAsTill(dir); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	goleak.VerifyTestMain(m)
}

// actAsTill prints the URL and serves until its input ends. It reports an interrupt but
// carries on, as till does while it drains.
func actAsTill(dir string) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() { fmt.Println(<-interrupts) }()
	server, err := localpg.Start(context.Background(), options(dir))
	if err != nil {
		return err
	}
	fmt.Println(server.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	return server.Close()
}

type till struct {
	*exec.Cmd
	url    string
	input  io.Closer
	output *bufio.Scanner
}

// startTill starts another process that uses dir, as the given user or else as ourselves.
func startTill(t *testing.T, dir string, user *syscall.Credential) *till {
	t.Helper()
	pgtest.Binaries(t)
	self, err := os.Executable()
	must(t, err)
	if user != nil {
		self = "/proc/self/exe" // the test binary's directory is closed to that user
	}
	p := &till{Cmd: exec.Command(self)}
	p.Env, p.Dir = append(os.Environ(), childDir+"="+dir), "/"
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: user}
	p.input, err = p.StdinPipe()
	must(t, err)
	output, err := p.StdoutPipe()
	must(t, err)
	must(t, p.Start())
	t.Cleanup(func() { _ = p.quit() })
	p.output = bufio.NewScanner(output)
	p.output.Scan()
	if p.url = p.output.Text(); !strings.HasPrefix(p.url, "postgres://") {
		t.Fatalf("the process said %q", p.url)
	}
	return p
}

func (p *till) quit() error {
	p.input.Close()
	return p.Wait()
}

func options(dir string) localpg.Options {
	return localpg.Options{Dir: dir, NoDownload: true, Settings: map[string]string{"fsync": "off"}}
}

func start(t *testing.T, options localpg.Options) *localpg.Server {
	t.Helper()
	pgtest.Binaries(t)
	server, err := localpg.Start(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return server
}

// refused expects Start to fail with one line that has all the given phrases.
func refused(t *testing.T, options localpg.Options, phrases ...string) {
	t.Helper()
	server, err := localpg.Start(t.Context(), options)
	if err == nil {
		t.Fatalf("it started, and closed with %v", server.Close())
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "\n") {
			t.Errorf("want one line with %q, got: %v", phrase, err)
		}
	}
}

// query returns the last statement's first value, if it has one.
func query(ctx context.Context, url, statements string) (string, error) {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, statements).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func expect(t *testing.T, url, statements, want string) {
	t.Helper()
	if got, err := query(t.Context(), url, statements); got != want || err != nil {
		t.Fatalf("%s = %q, %v; want %q", statements, got, err, want)
	}
}

const (
	store  = "CREATE TABLE kept AS SELECT 'stored' AS word"
	recall = "SELECT word FROM kept"
)

func eventually(t *testing.T, url, statement, want string) {
	t.Helper()
	ticks, deadline := time.Tick(20*time.Millisecond), time.Now().Add(time.Minute)
	for ; time.Now().Before(deadline); <-ticks {
		if got, _ := query(t.Context(), url, statement); got == want {
			return
		}
	}
	expect(t, url, statement, want)
}

func dataFile(dir, name string) string { return filepath.Join(dir, "till-postgres/pg/data", name) }

func postmaster(t *testing.T, dir string) int {
	t.Helper()
	first, _, _ := strings.Cut(read(t, dataFile(dir, "postmaster.pid")), "\n")
	pid, err := strconv.Atoi(first)
	must(t, err)
	return pid
}

func expectStopped(t *testing.T, dir string) {
	t.Helper()
	if _, err := os.Stat(dataFile(dir, "postmaster.pid")); !os.IsNotExist(err) {
		t.Fatalf("postmaster.pid is still there: %v", err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
