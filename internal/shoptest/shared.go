package shoptest

import (
	"fmt"
	"io"
	"os"
	"sync"
	"testing"

	"example.com/till/internal/pgtest"
)

// shared is global because TestMain has no other way to hand something to the tests.
var shared struct {
	sync.Mutex
	*replica
}

// Shared returns the one shop that lasts for all of a package's tests. It is for tests that keep
// to their own products and customers, and leave its databases and relays running.
func Shared(t *testing.T) *Shop {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.replica == nil {
		shared.replica = Start(lasting{t}).replica
	}
	return shared.SeenBy(t)
}

// Main runs the tests, removes what they shared, and returns the exit code.
func Main(m *testing.M) int {
	code := pgtest.Main(m)
	if shared.replica != nil {
		if err := shared.stop(); err != nil {
			fmt.Fprintln(os.Stderr, "shoptest:", err)
			return 1
		}
	}
	return code
}

// lasting lets a test start what must outlive it.
type lasting struct{ testing.TB }

func (lasting) Cleanup(func())    {}
func (lasting) Output() io.Writer { return os.Stderr }
