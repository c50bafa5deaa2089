package api_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

func TestEveryReadyCallSucceeds(t *testing.T) {
	t.Parallel()
	shop := shoptest.Start(t)
	calls := strings.Split(readyCalls(t), "\n###")[1:]
	if len(calls) < 10 {
		t.Fatalf("found only %d calls", len(calls))
	}
	for _, call := range calls {
		title, request, _ := strings.Cut(call, "\n")
		if reply := sendWritten(shop.Public, request); reply.Status/100 != 2 {
			t.Errorf("%s: %v", title, reply)
		}
	}
}

// readyCalls returns requests.http with its variables filled in, and paths in place of URLs.
func readyCalls(t *testing.T) string {
	t.Helper()
	file, err := os.ReadFile("../requests.http")
	if err != nil {
		t.Fatal(err)
	}
	values := []string{"{{admin}}", shoptest.AdminKey}
	for _, variable := range regexp.MustCompile(`(?m)^@(\w+) = (?:http://[^/\n]+)?(.*)$`).FindAllStringSubmatch(string(file), -1) {
		values = append(values, "{{"+variable[1]+"}}", variable[2])
	}
	return strings.NewReplacer(values...).Replace(string(file))
}
