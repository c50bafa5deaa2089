package bench

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
)

const strainOrders = 60_000

func share(name string, r, peak Result) {
	report(fmt.Sprintf("%s (%.0f%%)", name, 100*r.Rate()/peak.Rate()), r)
}

// BenchmarkCrowd compares 5,000 clients at once with the usual 512.
func BenchmarkCrowd(b *testing.B) {
	m, server := opened(b)
	peak := Load(strainOrders, inFlight, m.buyAny, server)
	report("512 clients", peak)
	share("5,000 clients", Load(strainOrders, 5000, m.buyAny, server), peak)
	fmt.Printf("peak memory %.0f MB\n", server.Stop().PeakMB)
}

// BenchmarkBacklog piles up 500,000 orders behind a paused relay, and times them from its resumption to their last invoice.
func BenchmarkBacklog(b *testing.B) {
	const backlog, relay = 500_000, "admin/subscriptions/orders-to-inventory"
	m, server := opened(b)
	server.Stop()
	server = m.shop.Serve("--timeout-submitted", "1h", "--timeout-stock-reserved", "1h", "--timeout-shipping", "1h")
	peak := Load(strainOrders, inFlight, m.buyAny, server)
	report("no backlog", peak)
	server.Drain()

	invoiced := m.shop.Events("invoicing") + 2*backlog // each has a number too
	check(b, server.Dial().doAll(Admin(http.MethodPost, relay+"/pause", "")))
	report("accepted while paused", Load(backlog, inFlight, func(c *Conn, i int) error {
		return c.doAll(Request{http.MethodPost, "orders", m.anyKey(), "", shoptest.Order(SKU(i%m.Products), "1")})
	}, server))
	start := time.Now()
	check(b, server.Dial().doAll(Admin(http.MethodPost, relay+"/resume", "")))
	for tick := time.Tick(250 * time.Millisecond); m.shop.Events("invoicing") < invoiced; <-tick {
		if time.Since(start) > 10*time.Minute {
			b.Fatal("the backlog has not drained")
		}
	}
	rate := backlog / time.Since(start).Seconds()
	fmt.Printf("drained at %.0f /s (%.0f%%), peak memory %.0f MB\n", rate, 100*rate/peak.Rate(), server.Stop().PeakMB)
}

// BenchmarkReplicas compares two replicas with one, at the same number of clients in all.
func BenchmarkReplicas(b *testing.B) {
	m, first := opened(b)
	for range 3 {
		alone := Load(strainOrders/2, inFlight, m.buyAny, first)
		report("one process", alone)
		second := m.shop.Serve()
		Load(5000, inFlight, m.buyAny, first, second)
		share("two replicas", Load(strainOrders/2, inFlight, m.buyAny, first, second), alone)
		second.Stop()
	}
}

// BenchmarkFailover kills a replica under load. It times the next order on the other one,
// and how long that takes to finish the orders that were cut off if it gets no requests at all.
func BenchmarkFailover(b *testing.B) {
	m, survivor := opened(b)
	for _, next := range []string{"a new order", "the orders cut off"} {
		doomed, killed := m.shop.Serve(), make(chan time.Time, 1)
		Load(20_000, inFlight, func(c *Conn, i int) error {
			if i == 19_000 {
				killed <- time.Now()
				return doomed.Process.Process.Kill()
			}
			_ = m.buyAny(c, i) // which fails from the kill on
			return nil
		}, doomed)
		if next == "a new order" {
			check(b, m.buyAny(survivor.Dial(), 0))
		} else {
			survivor.untilSettled()
		}
		fmt.Printf("%s completed %v after the kill\n", next, time.Since(<-killed).Round(time.Millisecond))
		survivor.Drain()
	}
}

func (s *Server) untilSettled() {
	conn := s.Dial()
	shoptest.Eventually(s.b, func() error {
		body, err := conn.Do(Admin(http.MethodGet, "admin/orders?settled=false&limit=1", ""))
		if err == nil && string(body) != `{"items":[],"next":null}`+"\n" {
			err = fmt.Errorf("orders are open: %s", body)
		}
		return err
	})
}
