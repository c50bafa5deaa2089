// Package exectest finds the outside programs that tests run.
package exectest

import (
	"os"
	"os/exec"
	"testing"
)

// Find returns the path of the first of the programs that is installed. With none it gives the advice
// and skips the test, or fails it if the variable CI is set.
func Find(t testing.TB, advice string, programs ...string) string {
	t.Helper()
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "" {
		t.Skip(advice)
	}
	t.Fatal(advice)
	return ""
}
