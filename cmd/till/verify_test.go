package main

import (
	"strings"
	"syscall"
	"testing"
)

func TestVerifyAndAuditPassWholeBooksAndNameWhatWasChanged(t *testing.T) {
	o := newOperator(t)
	o.buy()
	o.admin.Put("admin/products/potion", `{"name": "Potion", "price": 2, "track_stock": false}`).Is(200)
	heads := o.run("verify", 0, `^orders:4:[0-9a-f]{64}\n(\w+:\d+:[0-9a-f]{64}\n){5}Every log is whole`)
	withHeads := "verify --head " + strings.Join(strings.Fields(heads), " --head ")
	o.buy()
	o.run(withHeads, 0)
	o.run("audit", 0, `^The books are right: \d+ events read`)
	o.run("audit --json", 0, `^\{"ok":true,"violations":\[\]`)
	o.run("verify --head orders:4", 2, "service:position:hash")
	o.run("verify --head "+strings.Replace(strings.Fields(heads)[0], "orders", "bank", 1), 1, `"bank"; there are orders`)
	o.server.signal(syscall.SIGTERM).exits(0)

	tamper := func(service, statements string) { o.sql(service, `SET session_replication_role = replica;`+statements) }
	tamper("catalog", `DELETE FROM events WHERE position = 3; UPDATE projections SET position = 2`)
	o.run("verify", 0, `catalog:2:`)
	if printed := o.run(withHeads, 1, "event 3 of the catalog log is missing: the kept head"); strings.Contains(printed, "catalog") {
		t.Errorf("the head of a log that was cut is offered for keeping:\n%s", printed)
	}

	tamper("wallet", `UPDATE events SET data = replace(data::text, '"amount":"1.00"', '"amount":"0.10"')::json WHERE type = 'WalletDebited'`)
	tamper("inventory", `DELETE FROM events WHERE position = 2`)
	tamper("orders", `DELETE FROM events WHERE position = 8`)
	o.run("verify", 1, `event 4 of the wallet log has been altered \(version 2 of "wallet-ada"\)`, `event 2 of the inventory log is missing`,
		`event 8 of the orders log is missing: the relay orders-to-wallet has seen 8`, `^shipping:.*\ninvoicing:.*\ncatalog:.*\ntill: `)
	o.run("audit", 1, `running_total +wallet +wallet-ada`, `log_short`, `violations: \d+`)
	o.run("audit --json", 1, `^\{"ok":false,"violations":\[\{"kind"`)
}
