package main

import (
	"os"
	"syscall"
	"testing"

	"example.com/till/internal/pgtest"
	"example.com/till/internal/shoptest"
)

func TestDemoPrintsALinkThatSignsInAndLeavesNothingBehind(t *testing.T) {
	pgtest.Binaries(t) // so that nothing is downloaded
	temp := t.TempDir()
	p := start(t, []string{"TMPDIR=" + temp}, "demo", "--listen", "127.0.0.1:0")
	t.Cleanup(func() { _ = p.Process.Signal(syscall.SIGTERM); _ = p.Wait() })
	public := shoptest.Dial(t, p.says(&p.stdout, `Shop +(http://127\.0\.0\.1:\d+)/\n`))
	public.WithKey(p.says(&p.stdout, `Console +\S+/console#key=(\S+)\n`)).Get("admin/products/AU").Is(200, `{"name": "Gold"}`)
	if held, _ := os.ReadDir(temp); len(held) != 1 {
		t.Fatalf("got %v, want the demo's directory", held)
	}
	p.signal(syscall.SIGHUP).exits(0)
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("got %v and %v, want nothing left", left, err)
	}
}

func TestDemoListensOnlyOnLoopback(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1:8080": true, "localhost:0": true, "[::1]:80": true, ":8080": false, "0.0.0.0:8080": false, "127.0.0.1": false,
	} {
		if err := (&demoCommand{Listen: address}).Validate(); (err == nil) != allowed {
			t.Errorf("%s: got %v, want allowed to be %t", address, err, allowed)
		}
	}
}
