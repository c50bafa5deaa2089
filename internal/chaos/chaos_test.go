package chaos

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/till/internal/pgtest"
	"example.com/till/internal/tilltest"
)

var (
	leastOrders = flag.Int("orders", 4000, "place at least this many orders")
	leastFaults = flag.Int("faults", len(deck), "cause at least this many faults")
	clientCount = flag.Int("clients", 64, "clients at once")
	seed        = flag.Uint64("seed", 1, "decides the faults and each client's errands")
)

func TestMain(m *testing.M) { os.Exit(tilltest.Main(m)) }

// Shorter than the longest faults, so that deadlines race with answers.
var deadlines = []string{
	"TILL_TIMEOUT_SUBMITTED=3s", "TILL_TIMEOUT_STOCK_RESERVED=3s", "TILL_TIMEOUT_SHIPPING=3s", "TILL_TIMEOUT_MANUAL_SHIPPING=3s",
}

// A run is the shop under test, and what its clients know.
type run struct {
	t         *testing.T
	site      *tilltest.Site
	replicas  [2]*tilltest.Replica
	addresses [2]atomic.Pointer[string] // nil while the replica is dead, as its port may go to anyone
	transport *http.Transport

	customers []*customer
	pauper    *customer // spends faster than deposits come
	record    record
	tally     tally
}

func TestNoOrderIsLostDoubledOrStuckWhateverFails(t *testing.T) {
	r := &run{t: t, transport: &http.Transport{MaxIdleConnsPerHost: *clientCount, DisableCompression: true}}
	t.Cleanup(func() { t.Logf("seed %d\n%v", *seed, &r.tally) })
	t.Cleanup(r.transport.CloseIdleConnections)
	r.phase("opening", r.open)
	r.phase("load and faults", r.storm)
	r.phase("settling, verify and audit", func() { r.site.Settle(r.replicas[0]) })
	r.phase("comparing", r.compare)
	r.mustBeRunning()
	r.mustHaveBeenEventful()
}

func (r *run) phase(name string, do func()) {
	start := time.Now()
	do()
	r.t.Logf("%s took %.1f s", name, time.Since(start).Seconds())
}

func (r *run) open() {
	r.site = tilltest.NewSiteOn(r.t, pgtest.StartDurable(r.t), deadlines...)
	for i, replica := range r.site.ServeAtOnce(len(r.replicas)) {
		r.enlist(i, replica)
	}
	r.stockUp(r.replicas[0].Shop)
}

func (r *run) enlist(i int, replica *tilltest.Replica) {
	r.replicas[i] = replica
	r.addresses[i].Store(&replica.URL)
}

// storm returns once all faults are healed and every request has had its answer.
// Each round of faults waits for its share of the orders, so none hits a shop that is still down.
func (r *run) storm() {
	ctx, cancel := context.WithCancel(r.t.Context())
	clients, ctx := errgroup.WithContext(ctx)
	defer func() {
		cancel()
		if err := clients.Wait(); err != nil && !errors.Is(err, context.Canceled) {
			r.t.Fatal(err)
		}
	}()
	var closing atomic.Bool
	for i := range *clientCount {
		clients.Go(func() error { return r.newClient(ctx, i).shop(&closing) })
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	rounds := schedule(random, *leastFaults)
	share := *leastOrders/(len(rounds)+1) + 1
	for _, round := range rounds {
		if !r.flows(ctx, share) {
			return
		}
		r.play(round)
	}
	r.flows(ctx, share)
	closing.Store(true)
	_ = clients.Wait() // judged above
}

// flows waits for n more orders, and reports whether the clients are still content.
func (r *run) flows(ctx context.Context, n int) bool {
	goal := r.tally.of(placed) + n
	for start := time.Now(); r.tally.of(placed) < goal && pause(ctx, 5*time.Millisecond) == nil; {
		if time.Since(start) > patience {
			r.t.Fatalf("with every fault healed, %d orders were not placed in %v", n, patience)
		}
	}
	return ctx.Err() == nil
}

func (r *run) mustBeRunning() {
	for _, replica := range r.replicas {
		if !replica.Running() {
			r.t.Fatalf("%s has ended by itself", replica.Name)
		}
	}
}

// mustHaveBeenEventful fails a run that proves little: a shop that does nothing loses nothing.
func (r *run) mustHaveBeenEventful() {
	for _, group := range groups {
		for _, kind := range group.kinds {
			if r.tally.of(kind) == 0 {
				r.t.Errorf("%s: %q never occurred", group.name, kind)
			}
		}
	}
	if done, all := r.tally.of(completed), r.tally.of(placed); done < all/2 {
		r.t.Errorf("only %d of %d orders completed", done, all)
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

func (r *run) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func cents(n int) string { return fmt.Sprintf("%.2f", float64(n)/100) }
