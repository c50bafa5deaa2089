package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// importing loads products with stock into a shop that is served. Its clock runs until the read models have caught up.
func importing(b *testing.B, small, large *shop) {
	file, rows := productFile(b), float64(*size.rows)
	onBoth("IMPORT", small, large, func(s *shop) []figure {
		server, before := s.serve(), s.events("inventory")
		defer server.Stop()
		pass := func(name string) figure {
			usage := s.run("import", "products", file)
			took := (usage.Wall + timed(server.drain)).Seconds()
			return figure{name + ", rows/s", rows / took, fmt.Sprintf("%.1f s, %.0f MB", took, usage.PeakMB)}
		}
		figures := []figure{pass("products with stock"), pass("the same file again")}
		if stocked := value[int](s.site, "inventory", `SELECT count(*) FROM events WHERE position > $1 AND type = 'StockReceived'`, before); stocked != *size.rows {
			b.Fatalf("%d rows gave %d receipts", *size.rows, stocked)
		}
		return figures
	})
}

func productFile(b *testing.B) string {
	var text strings.Builder
	text.WriteString("sku,name,price,stock,colour\n")
	for i := range *size.rows {
		fmt.Fprintf(&text, "new%07d,Widget no. %[1]d,%d.50,%d,green\n", i, i%100, 1+i%500)
	}
	path := filepath.Join(b.TempDir(), "products.csv")
	check(b, os.WriteFile(path, []byte(text.String()), 0o600))
	return path
}
