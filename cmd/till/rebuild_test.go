package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"example.com/till/internal/app"
	"example.com/till/internal/shoptest"
)

// trade keeps buying until stop is called, and wants every read to show each order as soon as it is answered.
func (o *operator) trade() (stop func()) {
	ctx, cancel := context.WithCancel(o.t.Context())
	var trading sync.WaitGroup
	for i := range 3 {
		id := fmt.Sprint("buyer", i)
		o.admin.Put("admin/customers/"+id, `{"name": "Bob"}`).Is(201)
		o.admin.Post("admin/customers/"+id+"/deposits", `{"amount": 1000000}`).Is(201)
		trading.Go(func() {
			for left := 1_000_000 - 1; ctx.Err() == nil; left-- {
				if err := buyAndRead(o.admin.As(id), left); err != nil {
					o.t.Error(err)
					return
				}
			}
		})
	}
	stop = func() { cancel(); trading.Wait() }
	o.t.Cleanup(stop)
	return stop
}

func buyAndRead(buyer shoptest.Client, left int) error {
	bought := buyer.Buy("potion", "1")
	if err := bought.Check(201, `{"status": "completed"}`); err != nil {
		return err
	}
	if err := buyer.Get("orders?status=completed&limit=1").Check(200, fmt.Sprintf(`{"items": [{"id": %q}]}`, bought.Text("id"))); err != nil {
		return err
	}
	return buyer.Get("me/wallet").Check(200, `{"balance": "`+strconv.Itoa(left)+`.00"}`)
}

// holdAfterOnePage stops any rebuild in the orders database as it stores its second page.
const holdAfterOnePage = `
	CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
	CREATE TRIGGER hold BEFORE UPDATE ON rebuilds FOR EACH ROW WHEN (OLD.position > 0) EXECUTE FUNCTION hold();
	SELECT pg_advisory_lock(1)`

func TestReadsNeverFailOrGoBackWhileRebuildsRunAndOneIsKilled(t *testing.T) {
	o := newOperator(t, "TILL_LOG_LEVEL=warn")
	shoptest.Race(400, func(i int) shoptest.Reply { return o.ada.Buy("potion", strconv.Itoa(1+i%5)) }) // the last find no credit
	o.ada.Place("parcel", "1")
	stop := o.trade()

	holder := o.sql("orders", holdAfterOnePage)
	killed := o.start("rebuild order_status")
	killed.says(&killed.stderr, `order_status: \d\d?%, \d+ of \d+ events, \d+ events/s, \d+s left\n`)
	o.run("rebuild order_status", 1, "a rebuild is already running")
	o.admin.Post("admin/projections/order_status/rebuild", "").Refused(409, "rebuild_running")
	o.run("rebuild --list", 0, `order_status +orders .* rebuilding\n`, `ledger_balances +wallet .* live\n`)
	_ = killed.Process.Kill()
	killed.exits(-1)
	_ = holder.Close(t.Context())

	for range 2 {
		o.run("rebuild --all", 0, `order_status: rebuilt from \d{4,} events`, `ledger_balances: rebuilt`)
	}
	o.run("rebuild --all --check", 0)
	stop()
	o.admin.Until("admin/audit", `{"ok": true, "pending": 0}`)

	heads := o.run("verify", 0)
	o.run("rebuild --all", 0)
	if equal := strings.Count(o.run("rebuild --all --check", 0), "equals its log"); equal != len(app.ReadModels()) {
		t.Errorf("%d read models equal their logs, want all", equal)
	}
	if after := o.run("verify", 0); after != heads {
		t.Errorf("a rebuild appended events: the heads were\n%sand are\n%s", heads, after)
	}
	o.run("audit", 0)
	o.sql("orders", `DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM pg_namespace WHERE nspname LIKE 'rebuild%'), 'a table was left behind'; END $$`)
}

func TestCheckFindsAWrongRowAndRebuildRepairsIt(t *testing.T) {
	o := newOperator(t)
	o.ada.Get("me/wallet").Is(200, `{"balance": "1000.00"}`)
	o.sql("wallet", `UPDATE ledger_balances SET balance = 7 WHERE account = 'customer:ada'`)
	o.run("rebuild --all --check", 1, `only in the live table: \(customer:ada,7\)`, `missing from the live table: \(customer:ada,1000.00\)`, "products: equals its log")
	o.run("audit", 1, `read_model +wallet +ledger_balances:customer:ada`)
	o.ada.Get("me/wallet").Is(200, `{"balance": "7.00"}`)
	o.run("rebuild ledger_balances", 0)
	o.ada.Get("me/wallet").Is(200, `{"balance": "1000.00"}`)

	o.run("rebuild balances", 2, `"balances"; there are `+strings.Join(app.ReadModels(), ", "))
	for _, line := range []string{"rebuild", "rebuild holdings --all", "rebuild --all --list"} {
		o.run(line, 2, "--all or --list")
	}
}
