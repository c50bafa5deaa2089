package pgtest_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/pgtest"
)

func TestAKilledTestLeavesNothingBehind(t *testing.T) {
	const victim = "PGTEST_VICTIM"
	if os.Getenv(victim) != "" {
		url := pgtest.Database(t)
		pid, _, _ := strings.Cut(ask(t, url, "SELECT pg_read_file('postmaster.pid')"), "\n")
		fmt.Println(pid, url)
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	pgtest.Binaries(t)
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), victim+"=1")
	output, _ := cmd.Output()
	pid, url, _ := strings.Cut(strings.TrimSpace(string(output)), " ")
	config, err := pgx.ParseConfig(url)
	if _, notNumber := strconv.Atoi(pid); err != nil || notNumber != nil {
		t.Fatalf("the victim said %q", output)
	}
	for ticks, deadline := time.Tick(50*time.Millisecond), time.Now().Add(30*time.Second); ; <-ticks {
		_, err := os.Stat(filepath.Join(config.Host, "../.."))
		line, _ := os.ReadFile("/proc/" + pid + "/cmdline") // empty for a zombie too
		if errors.Is(err, fs.ErrNotExist) && len(line) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("left behind: %s (%v), process %q", config.Host, err, line)
		}
	}
}
