package localpg

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestBinariesAreChosenByVersion(t *testing.T) {
	dirs := []string{t.TempDir(), installation(t, "14.9"), installation(t, "17beta1"), installation(t, "15.2 (Debian)")}
	for version, want := range map[int]string{anyVersion: dirs[2], 15: dirs[3], 16: ""} {
		got, err := account{}.findBinaries(t.Context(), dirs, version)
		if got != want || errors.Is(err, ErrNotInstalled) != (want == "") {
			t.Errorf("version %d: got %q, %v; want %q", version, got, err, want)
		}
	}
}

func TestWithNoPostgresUserRootFallsBackButNeverToItself(t *testing.T) {
	if a, err := firstAccount("no-such-user", "root", "nobody"); err != nil || userName(a.other.Uid) != "user nobody" {
		t.Errorf("got %+v, %v", a.other, err)
	}
	if _, err := firstAccount("no-such-user", "root"); err == nil {
		t.Error("found an account")
	}
}

func installation(t *testing.T, version string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	script := []byte("#!/bin/sh\necho 'postgres (PostgreSQL) " + version + "'\n")
	for _, name := range []string{"initdb", "postgres"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), script, 0o755))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
