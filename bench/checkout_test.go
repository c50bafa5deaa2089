package bench

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"
)

var minutes = flag.Float64("minutes", 5, "how long BenchmarkEndurance places orders")

const inFlight = 512

// opened returns a new shop's server, warmed up, with a thousand products and customers.
func opened(b *testing.B) (*Market, *Server) {
	shop := NewShop(b, Build(b))
	server := shop.Serve()
	market := shop.Open(server, 1000, 1000)
	Load(5000, inFlight, market.buyAny, server)
	b.ReportMetric(0, "ns/op")
	return market, server
}

func (m *Market) anyKey() string { return m.Keys[rand.N(len(m.Keys))] }

func (m *Market) buyAny(c *Conn, _ int) error {
	return c.Buy(m.anyKey(), SKU(rand.N(m.Products)), "completed")
}

func (m *Market) buyLines(n int) func(*Conn, int) error {
	return func(c *Conn, i int) error {
		lines := make([]string, n)
		for j := range lines {
			lines[j] = fmt.Sprintf(`{"sku": %q, "quantity": 1}`, SKU((i*n+j)%m.Products))
		}
		body, err := c.Do(Request{http.MethodPost, "orders", m.anyKey(), "Prefer: wait=30\r\n", `{"lines": [` + strings.Join(lines, ",") + `]}`})
		if err == nil && !bytes.Contains(body, []byte(`"status":"completed"`)) {
			err = fmt.Errorf("want a completed order, got %.300s", body)
		}
		return err
	}
}

func report(name string, r Result) {
	fmt.Printf("%-28s %7.0f /s   median %8.1f ms   99%% %8.1f ms\n", name, r.Rate(), r.Quantile(0.5).Seconds()*1000, r.Quantile(0.99).Seconds()*1000)
}

// BenchmarkCheckout places orders of several shapes, each waiting for its end.
func BenchmarkCheckout(b *testing.B) {
	m, server := opened(b)
	for _, shape := range []struct {
		name        string
		n, inFlight int
		buy         func(*Conn, int) error
	}{
		{"spread", 40_000, inFlight, m.buyAny},
		{"one product", 40_000, inFlight, func(c *Conn, _ int) error { return c.Buy(m.anyKey(), SKU(0), "completed") }},
		{"one wallet", 40_000, inFlight, func(c *Conn, i int) error { return c.Buy(m.Keys[0], SKU(i%m.Products), "completed") }},
		{"out of stock", 40_000, inFlight, func(c *Conn, _ int) error { return c.Buy(m.anyKey(), SoldOut, "failed") }},
		{"20 lines", 5000, inFlight, m.buyLines(20)},
		{"1,000 lines", 100, 16, m.buyLines(1000)},
		{"one client", 2000, 1, m.buyAny},
	} {
		report(shape.name, Load(shape.n, shape.inFlight, shape.buy, server))
		server.Drain()
	}
	fmt.Printf("peak memory %.0f MB\n", server.Stop().PeakMB)
}

// BenchmarkEndurance places orders for minutes, and shows how the rate and the memory hold up.
func BenchmarkEndurance(b *testing.B) {
	const round = 200_000
	m, server := opened(b)
	for placed, start := round, time.Now(); time.Since(start).Minutes() < *minutes; placed += round {
		report(fmt.Sprintf("up to order %d", placed), Load(round, inFlight, m.buyAny, server))
	}
	fmt.Printf("peak memory %.0f MB\n", server.Stop().PeakMB)
}
