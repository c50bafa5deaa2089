package bench

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/till/internal/load"
)

// strain takes a new shop for each case.
func strain(b *testing.B) {
	var figures []figure
	for _, c := range []struct {
		name    string
		measure func(site) []figure
	}{{"crowd", crowd}, {"backlog", backlog}, {"replicas", replicas}, {"failover", failover}} {
		run(b, c.name, func(b *testing.B) { figures = append(figures, c.measure(newSite(b))...) })
	}
	printFigures("STRAIN", figures...)
}

func shareOfUsual(name string, rate, usual float64, server *server) []figure {
	return []figure{{name + ", of the usual rate", rate / usual, fmt.Sprintf("%.0f against %.0f orders/s, %.0f MB", rate, usual, server.stop().value)}}
}

func crowd(s site) []figure {
	server, spell := s.serve(), 3**size.duration
	m := server.openWarm()
	usual := m.checkout(lasting(spell), m.spread)
	crowded := m.checkout(load.Plan{Clients: *size.crowd, Duration: spell}, m.spread)
	m.checkBooks()
	return shareOfUsual(fmt.Sprint(*size.crowd, " clients"), crowded.Rate(), usual.Rate(), server)
}

// backlog piles up orders behind a paused relay, and times them from its resumption to their last invoice.
func backlog(s site) []figure {
	const relay = "admin/subscriptions/orders-to-inventory"
	server := s.serve("--timeout-submitted", "1h", "--timeout-stock-reserved", "1h", "--timeout-shipping", "1h")
	m := server.openWarm()
	usual := m.checkout(lasting(2**size.duration), m.spread)

	server.admin.Post(relay+"/pause", "").Is(http.StatusOK)
	server.run(counting(*size.backlog), func(c *load.Conn, _ int) error {
		order := m.spread.Pick()
		return c.DoAll(load.Request{Method: http.MethodPost, Path: "orders", Key: m.Key(order.Customer), Body: m.Body(order)})
	})
	took := timed(func() {
		server.admin.Post(relay+"/resume", "").Is(http.StatusOK)
		server.untilInvoice(m.Orders() + int64(*size.backlog))
	})
	return shareOfUsual(fmt.Sprintf("draining %d orders", *size.backlog), float64(*size.backlog)/took.Seconds(), usual.Rate(), server)
}

func (s *server) untilInvoice(number int64) {
	conn := s.target.Conn()
	defer conn.Close()
	for start, tick := time.Now(), time.Tick(100*time.Millisecond); time.Since(start) < 10*time.Minute; <-tick {
		var newest struct{ Items []struct{ Number int64 } }
		if check(s.b, conn.Decode(get("admin/invoices/newest?limit=1"), &newest)); newest.Items[0].Number >= number {
			return
		}
	}
	s.b.Fatalf("there is still no invoice %d", number)
}

// replicas compares two with one, at the same number of clients in all.
func replicas(s site) []figure {
	first := s.serve()
	m := first.openWarm()
	defer m.checkBooks()
	rate := func(spell time.Duration, targets ...load.Target) float64 {
		result, err := load.Run(s.b.Context(), lasting(spell), m.buyAny, targets...)
		check(s.b, err)
		return result.Rate()
	}
	return []figure{{name: "two replicas, of the rate of one", value: medianOfRounds(func(int) float64 {
		alone, second := rate(*size.duration, first.target), s.serve()
		defer second.Stop()
		rate(*size.duration/2, first.target, second.target) // to warm up
		return rate(*size.duration, first.target, second.target) / alone
	})}}
}

// failover times the next order on the replica that survives, and how long that takes
// to finish the orders that were cut off if it gets no requests at all.
func failover(s site) []figure {
	survivor := s.serve()
	m := survivor.openWarm()
	afterKill := func(name string, recovery func()) figure {
		defer survivor.drain()
		killed := killUnderLoad(s.serve(), m)
		recovery()
		return figure{name: "after a replica is killed, " + name + ", s", value: time.Since(killed).Seconds()}
	}
	return []figure{
		afterKill("a new order", func() { survivor.run(load.Plan{Clients: 1, Count: 1}, m.buyAny) }),
		afterKill("the orders cut off", func() { survivor.admin.Until("admin/orders?settled=false&limit=1", `{"items": []}`) }),
	}
}

func killUnderLoad(doomed *server, m market) time.Time {
	killed := make(chan time.Time, 1)
	fuse := time.AfterFunc(*size.duration, func() {
		killed <- time.Now()
		doomed.Kill()
	})
	if _, err := load.Run(doomed.b.Context(), lasting(time.Hour), m.buyAny, doomed.target); fuse.Stop() {
		doomed.b.Fatalf("before the kill: %v", err)
	}
	return <-killed
}
