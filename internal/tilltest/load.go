package tilltest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"example.com/till/internal/shoptest"
)

const (
	plenty       = 10_000_000 // of credit and of stock
	retryAfter   = 20 * time.Millisecond
	clientsEach  = 4
	ordersPerRun = 20 // what counts as going on
)

// A Load is one customer's clients, who buy a unit for 1.00 again and again, and keep their own record.
// A client that gets no answer, or 503, sends the same key again.
type Load struct {
	Customer shoptest.Customer
	SKU      string

	t        testing.TB
	stopping chan struct{}
	stop     func()
	buying   sync.WaitGroup

	mu       sync.Mutex
	sent     []string                   // the id of every order that was asked for
	answers  map[string]shoptest.Reply  // by id
	complete map[*Replica]*atomic.Int64 // how many orders each has reported completed
}

// NewLoad lists a product and makes a customer. Nobody buys yet.
func NewLoad(t testing.TB, r *Replica) *Load {
	t.Helper()
	l := &Load{
		Customer: r.Customer(strconv.Itoa(plenty)), SKU: r.Product("1", strconv.Itoa(plenty)),
		t: t, stopping: make(chan struct{}), answers: map[string]shoptest.Reply{}, complete: map[*Replica]*atomic.Int64{},
	}
	l.stop = sync.OnceFunc(func() { close(l.stopping) })
	t.Cleanup(l.Stop)
	return l
}

// On starts clients on each replica, and returns once their orders flow.
func (l *Load) On(replicas ...*Replica) *Load {
	l.t.Helper()
	for _, r := range replicas {
		completed := &atomic.Int64{}
		l.complete[r] = completed
		for range clientsEach {
			l.buying.Go(func() { l.buy(l.client(r), completed) })
		}
	}
	l.Flows(replicas...)
	return l
}

func (l *Load) client(r *Replica) shoptest.Client { return l.Customer.On(r.Shop) }

func (l *Load) order(client shoptest.Client, id string) shoptest.Reply {
	return client.Once(id).With("Prefer", "wait=2").Post("orders", shoptest.Order(l.SKU, "1"))
}

func (l *Load) buy(client shoptest.Client, completed *atomic.Int64) {
	for id, pause := l.newID(), time.Duration(0); ; {
		select {
		case <-l.stopping:
			return
		case <-time.After(pause):
		}
		reply := l.order(client, id)
		if pause = retryAfter; reply.Status == 0 || reply.Status == http.StatusServiceUnavailable {
			continue
		}
		l.mu.Lock()
		l.answers[id] = reply
		l.mu.Unlock()
		if reply.Text("status") == "completed" {
			completed.Add(1)
		}
		id, pause = l.newID(), 0
	}
}

func (l *Load) newID() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sent = append(l.sent, uuid.NewString())
	return l.sent[len(l.sent)-1]
}

// Flows waits until each replica has completed some more orders.
func (l *Load) Flows(replicas ...*Replica) {
	l.t.Helper()
	for _, r := range replicas {
		before := l.complete[r].Load()
		shoptest.Eventually(l.t, func() error {
			if more := l.complete[r].Load() - before; more < ordersPerRun {
				return fmt.Errorf("%s has completed only %d more orders", r.Name, more)
			}
			return nil
		})
	}
}

// Stop returns once no request is on its way.
func (l *Load) Stop() {
	l.stop()
	l.buying.Wait()
}

// Acknowledged returns the ids of the orders that have been answered so far.
func (l *Load) Acknowledged() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.sent), func(id string) bool { return l.answers[id].Status == 0 })
}

// Check stops the load and repeats what was never answered. Once all has settled, the shop must have
// completed exactly the orders that were asked for, and taken money and stock for each once.
func (l *Load) Check(site *Site, r *Replica) {
	l.t.Helper()
	l.Stop()
	for _, id := range l.sent {
		shoptest.Eventually(l.t, func() error {
			if l.answers[id].Status == 0 || l.answers[id].Status == http.StatusServiceUnavailable {
				l.answers[id] = l.order(l.client(r), id)
			}
			if l.answers[id].Status/100 != 2 {
				return fmt.Errorf("%v", l.answers[id])
			}
			return nil
		})
	}
	if completed := l.Settled(site, r, l.sent); completed != len(l.sent) {
		l.t.Fatalf("%d orders were asked for, but %d are completed", len(l.sent), completed)
	}
}

// Settled waits for the shop to settle, requires that these orders are completed and that money,
// stock, holdings and invoices all agree with the number of completed orders, and returns that.
func (l *Load) Settled(site *Site, r *Replica, ids []string) int {
	l.t.Helper()
	site.Settle(r)
	completed := r.SQL("orders", `SELECT correlation_id FROM events WHERE type = 'OrderCompleted' ORDER BY 1`)
	for _, id := range ids {
		if _, found := slices.BinarySearch(completed, id); !found {
			l.t.Fatalf("the order %s is not completed: %v", id, l.client(r).Get("orders/"+id))
		}
	}
	n := len(completed)
	l.client(r).Get("me/wallet").Is(200, fmt.Sprintf(`{"balance": "%d.00"}`, plenty-n))
	l.client(r).Get("me/holdings").Is(200, fmt.Sprintf(`{"items": [{"quantity": "%d"}]}`, n))
	r.Public.Get("products/"+l.SKU+"/stock").Is(200, fmt.Sprintf(`{"on_hand": "%d", "reserved": "0"}`, plenty-n))
	if invoices := r.SQL("invoicing", `SELECT stream FROM events WHERE stream LIKE 'invoice-%'`); len(invoices) != n {
		l.t.Fatalf("%d orders are completed, but there are %d invoices", n, len(invoices))
	}
	return n
}
