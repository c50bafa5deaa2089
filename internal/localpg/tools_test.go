package localpg

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheOldestToolThatIsNewEnoughIsChosen(t *testing.T) {
	var dirs []string
	for _, version := range []string{"18.1", "15.4", "16.2"} {
		dirs = append(dirs, t.TempDir())
		script := "#!/bin/sh\necho 'pg_dump (PostgreSQL) " + version + "'\n"
		if err := os.WriteFile(filepath.Join(dirs[len(dirs)-1], "pg_dump"), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for least, want := range map[int]int{15: 15, 16: 16, 17: 18} {
		if tool, err := findTool(t.Context(), dirs, "pg_dump", least); err != nil || tool.Version != want {
			t.Errorf("for %d got %v and the error %v, want version %d", least, tool, err, want)
		}
	}
	if _, err := findTool(t.Context(), dirs, "pg_dump", 19); err == nil || !strings.Contains(err.Error(), "apt install postgresql-client-19") {
		t.Errorf("got the error %v, want one that says what to install", err)
	}
}
