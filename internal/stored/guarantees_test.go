package stored_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryTestThatTheGuaranteesNameExists(t *testing.T) {
	page, err := os.ReadFile("../../docs/guarantees.md")
	check(t, err)
	rows := regexp.MustCompile(`(?m)^\| .* \| (.*) \|$`).FindAllStringSubmatch(string(page), -1)
	if len(rows) == 0 {
		t.Fatal("the page has no table")
	}
	for _, row := range rows {
		for test := range strings.SplitSeq(row[1], "<br>") {
			if test != "Tests" && !exists(t, strings.Trim(test, "`")) {
				t.Errorf("there is no test %s", test)
			}
		}
	}
}

func exists(t *testing.T, test string) bool {
	t.Helper()
	dir, name, _ := strings.Cut(test, ".")
	files, _ := filepath.Glob(filepath.Join("../..", dir, "*_test.go"))
	return slices.ContainsFunc(files, func(file string) bool {
		source, err := os.ReadFile(file)
		check(t, err)
		return strings.Contains(string(source), "\nfunc "+name+"(t *testing.T)")
	})
}
