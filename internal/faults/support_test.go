package faults

import (
	"fmt"
	"os"
	"testing"

	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

func TestMain(m *testing.M) { os.Exit(tilltest.Main(m)) }

const completed = `{"status": "completed"}`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// untilRow waits for a query in a service's database to find something.
func untilRow(t *testing.T, r *tilltest.Replica, service, query string) {
	t.Helper()
	shoptest.Eventually(t, func() error {
		if len(r.SQL(service, query)) == 0 {
			return fmt.Errorf("%s has no row for %s", service, query)
		}
		return nil
	})
}
