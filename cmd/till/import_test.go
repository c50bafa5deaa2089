package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/till/internal/shoptest"
)

// csvFile writes a header and n rows, whose format is given each row's number.
func csvFile(t *testing.T, header, row string, n int) string {
	t.Helper()
	var text strings.Builder
	fmt.Fprintln(&text, header)
	for i := range n {
		fmt.Fprintf(&text, row+"\n", i)
	}
	path := filepath.Join(t.TempDir(), "import.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// killedPartway kills an import as soon as it reports progress.
func killedPartway(t *testing.T, settings []string, args ...string) {
	t.Helper()
	p := start(t, settings, args...)
	p.says(&p.stderr, `import: \d+%`)
	_ = p.Process.Kill() // on a fast machine it may be done already
	_ = p.Wait()
}

func TestImportAfterAKillAddsNothingTwice(t *testing.T) {
	const rows = 6000
	settings := []string{"TILL_DATA=" + dataDir(t), "TILL_ADMIN_KEY=" + shoptest.AdminKey}
	products := csvFile(t, "sku;name;price;stock", "P%d;Potion;1,50;2", rows)

	bad := start(t, settings, "import", "products", csvFile(t, "sku,name,price,buyback_price", "P%d,Potion,1,%[1]d", 3)).exits(1)
	bad.says(&bad.stderr, `nothing was imported, because of 1 problem:\n  row 4, column buyback_price`)
	dry := start(t, settings, "import", "products", products, "--dry-run").exits(0)
	dry.says(&dry.stdout, `^new +"P0" +"Potion" +price 1.50 (?s:.*)6000 new.*nothing was imported`)
	killedPartway(t, settings, "import", "products", products)
	start(t, settings, "import", "products", products).exits(0)

	server, url := serve(t, append(settings, "TILL_CURRENCY=GEMS")...) // the import has not fixed the currency
	admin := shoptest.Dial(t, url).WithKey(shoptest.AdminKey)
	admin.Put("admin/customers/ada", `{"name": "Ada"}`).Is(201)
	deposits := csvFile(t, "customer,amount,reference", "ada,0.50,gift %d", rows)
	killedPartway(t, settings, "import", "deposits", deposits)
	start(t, settings, "import", "deposits", deposits).exits(0)

	admin.As("ada").Get("me/wallet").Is(200, `{"balance": "3000.00"}`)
	admin.As("ada").Buy("P5999", "2").Is(201, `{"status": "completed", "total": "3.00"}`)
	again := start(t, settings, "import", "products", products).exits(0)
	again.says(&again.stdout, `^6000 products: 0 new, 0 changed, 6000 unchanged; stock added to 0\.\n$`)
	for i := 0; i < rows-1; i += 97 {
		admin.Get(fmt.Sprintf("products/P%d/stock", i)).Is(200, `{"on_hand": "2"}`)
	}
	admin.Get("admin/audit").Is(200, `{"ok": true}`)
	server.signal(syscall.SIGTERM).exits(0)
}

func TestImportWithWrongOptionsOrNoTableTouchesNothing(t *testing.T) {
	dir, file := dataDir(t), csvFile(t, "sku,name", "P%d,Potion", 1)
	for _, c := range []struct {
		line, blames string
		status       int
	}{
		{"import products", "<file>", 2},
		{"import products " + file + " --decimal dot", "--decimal must be point or comma", 2},
		{"import deposits " + file + " --encoding runes", `--encoding "runes" is unknown`, 2},
		{"import deposits " + file + " --wallet-database-url nonsense", "wallet-database-url", 2},
		{"import products " + file + ".gone", "no such file", 1},
		{"import products " + file, "no column named price", 1},
	} {
		p := start(t, []string{"TILL_DATA=" + dir}, strings.Fields(c.line)...).exits(c.status)
		p.says(&p.stderr, c.blames)
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("the data directory has %v: %v", entries, err)
	}
}
