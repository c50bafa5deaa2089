package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
)

// BenchmarkAfterSale compares deposits, sales and returns with orders. Each clock runs until all effects are stored.
func BenchmarkAfterSale(b *testing.B) {
	const n = 30_000
	m, server := opened(b)
	Load(m.Products, inFlight, func(c *Conn, i int) error {
		return c.doAll(Admin(http.MethodPut, "admin/products/"+SKU(i), `{"name": "Widget", "price": "2.50", "buyback_price": 1}`))
	}, server)
	ids := make([]string, n)
	key, sku := func(i int) string { return m.Keys[i%len(m.Keys)] }, func(i int) string { return SKU((i + i/len(m.Keys)) % m.Products) }
	measure := func(name string, work func(*Conn, int) error) {
		head := func() int { return m.shop.Events(Logs...) }
		result, start := Load(n, inFlight, work, server), time.Now()
		for before, now := -1, head(); before != now; before, now = now, head() {
			result.Wall, start = result.Wall+time.Since(start), time.Now()
		}
		report(name, result)
		server.Drain()
	}
	measure("orders", func(c *Conn, i int) error {
		var placed struct{ ID string }
		body, err := c.Do(Request{http.MethodPost, "orders", key(i), "Prefer: wait=30\r\n", shoptest.Order(sku(i), "2")})
		if err == nil {
			err = json.Unmarshal(body, &placed)
		}
		ids[i] = placed.ID
		return err
	})
	measure("deposits", func(c *Conn, i int) error {
		return c.doAll(Admin(http.MethodPost, "admin/customers/"+Customer(i%len(m.Keys))+"/deposits", fmt.Sprintf(`{"amount": 5, "reference": "payment %d"}`, i)))
	})
	measure("sales", func(c *Conn, i int) error {
		return c.doAll(Request{http.MethodPost, "desk/sell", key(i), "", fmt.Sprintf(`{"sku": %q, "quantity": 1}`, sku(i))})
	})
	measure("returns", func(c *Conn, i int) error {
		return c.doAll(Admin(http.MethodPost, "admin/orders/"+ids[i]+"/returns", shoptest.Order(sku(i), "1", `"restock": true`)))
	})
	server.Stop()
	m.shop.Run("audit")
}

// BenchmarkJournal streams a million postings as CSV from a server that has just started.
func BenchmarkJournal(b *testing.B) {
	const postings = 1_000_000
	m, server := opened(b)
	Load(postings, inFlight, func(c *Conn, i int) error {
		return c.doAll(Admin(http.MethodPost, "admin/customers/"+Customer(i%len(m.Keys))+"/deposits", fmt.Sprintf(`{"amount": 5, "reference": "payment %d"}`, i)))
	}, server)
	server.Stop()
	server = m.shop.Serve()

	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, "http://"+server.Address+"/api/v1/admin/journal", nil)
	check(b, err)
	request.Header = http.Header{"X-Api-Key": {AdminKey}, "Accept": {"text/csv"}}
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	check(b, err)
	defer response.Body.Close()
	rows, lines := -1, bufio.NewScanner(response.Body)
	for lines.Scan() {
		rows++
	}
	if check(b, lines.Err()); rows < postings {
		b.Fatalf("the journal has %d rows", rows)
	}
	fmt.Printf("%d postings in %v, peak memory %.0f MB\n", rows, time.Since(start).Round(time.Millisecond), server.Stop().PeakMB)
}
