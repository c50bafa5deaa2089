package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var importRows = flag.Int("rows", 100_000, "how many products BenchmarkImport imports, and how many orders it compares that with")

// BenchmarkImport imports products with stock into a shop that is served, and then places as many orders.
// The import should take no longer. Both times last until the read models have caught up.
func BenchmarkImport(b *testing.B) {
	shop := NewShop(b, Build(b))
	server := shop.Serve("--log-level", "warn")
	defer server.Stop()
	market, file := shop.Open(server, 100, 1000), productFile(b, *importRows)
	timed := func(work func()) float64 {
		shop.Checkpoint()
		start := time.Now()
		work()
		server.Drain()
		return time.Since(start).Seconds()
	}

	var usage Usage
	imported := timed(func() { usage = shop.Run("import", "products", file) })
	again := timed(func() { shop.Run("import", "products", file) })
	if stocked := Value[int](shop, "inventory", `SELECT count(*) FROM events WHERE type = 'StockReceived' AND actor = 'import'`); stocked != *importRows {
		b.Fatalf("%d rows gave %d receipts", *importRows, stocked)
	}
	ordered := timed(func() {
		Load(*importRows, fillInFlight, func(c *Conn, i int) error {
			return c.Buy(market.Keys[i%len(market.Keys)], SKU(i%market.Products), "completed")
		}, server)
	})

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(imported, "import-s")
	b.ReportMetric(again, "rerun-s")
	b.ReportMetric(ordered, "orders-s")
	b.ReportMetric(imported/ordered, "import/orders")
	b.ReportMetric(usage.PeakMB, "import-MB")
}

func productFile(b *testing.B, rows int) string {
	var text strings.Builder
	text.WriteString("sku,name,price,stock,colour\n")
	for i := range rows {
		fmt.Fprintf(&text, "new%07d,Widget no. %[1]d,%d.50,%d,green\n", i, i%100, 1+i%500)
	}
	path := filepath.Join(b.TempDir(), "products.csv")
	check(b, os.WriteFile(path, []byte(text.String()), 0o600))
	return path
}
