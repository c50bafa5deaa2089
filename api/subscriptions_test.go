package api_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

// untilListed waits until the subscription's fields, joined by spaces, are as wanted.
func untilListed(t *testing.T, admin shoptest.Client, name, want string, fields ...string) {
	t.Helper()
	shoptest.Eventually(t, func() error {
		all := fieldsOf(admin.Get("admin/subscriptions").Is(200), append([]string{"name"}, fields...)...)
		if !slices.Contains(all, name+" "+want) {
			return fmt.Errorf("got %q, want %s to have %v = %s", all, name, fields, want)
		}
		return nil
	})
}

func isPositive(t *testing.T, reply shoptest.Reply, path string) {
	t.Helper()
	if n, _ := strconv.ParseFloat(reply.Text(path), 64); n <= 0 {
		t.Errorf("%v\nwant %s above 0", reply, path)
	}
}

func TestAPauseHoldsOnEveryReplicaAndAcrossARestart(t *testing.T) {
	const relay = "admin/subscriptions/orders-to-wallet"
	first := shoptest.Start(t)
	second, sku, ada := first.Replica(), first.Product("1", "9"), first.Customer("9")
	ada.On(second).Buy(sku, "1").Is(201, completed)
	untilListed(t, first.Admin, "orders-to-wallet", "relay orders wallet 4 0 0 false", "kind", "source", "consumer", "position", "lag", "oldest_age_seconds", "paused")

	first.Admin.Post(relay+"/pause", "").Is(200, `{"paused": true}`)
	ids := []string{ada.On(second).Place(sku, "1"), ada.Place(sku, "1")}
	second.Admin.Until("admin/stats", `{"unsettled": {"submitted": {"count": 0}, "stock_reserved": {"count": 2}}}`)
	first.Stop()
	second.Stop()
	third := first.Replica()
	ada.On(third).With("Prefer", "wait=1").Get("orders/"+ids[0]).Is(200, `{"status": "stock_reserved"}`)
	isPositive(t, third.Admin.Post(relay+"/pause", "").Is(200, `{"paused": true, "position": 4, "lag": 4}`), "oldest_age_seconds")
	isPositive(t, third.Admin.Get("admin/stats"), "unsettled.stock_reserved.oldest_age_seconds")

	first.Replica().Admin.Post(relay+"/resume", "").Is(200, `{"paused": false}`)
	for _, id := range ids {
		ada.On(third).Waiting().Get("orders/"+id).Is(200, completed)
	}
	untilListed(t, third.Admin, "orders-to-wallet", "12 0 0", "position", "lag", "oldest_age_seconds")
	if unknown := third.Admin.Post("admin/subscriptions/x/pause", "").Refused(404, "not_found"); !strings.Contains(unknown.Body, "orders-to-wallet") {
		t.Errorf("%v\nwant the known names", unknown)
	}
}

func TestAPausedReadModelIsUnavailableUntilResumedAndCanBeRebuilt(t *testing.T) {
	shop := shoptest.Start(t)
	shop.Admin.Post("admin/subscriptions/ledger_balances/pause", "").Is(200, `{"kind": "projection", "paused": true}`)
	ada := shop.Customer("5")
	ada.Get("me/wallet").Refused(503, "unavailable")
	untilListed(t, shop.Admin, "ledger_balances", "0 2 true", "position", "lag", "paused")
	shop.Admin.Post("admin/subscriptions/ledger_balances/resume", "").Is(200, `{"paused": false}`)
	ada.Get("me/wallet").Is(200, balance("5.00"))

	shop.SQL("wallet", `UPDATE ledger_balances SET balance = 0`)
	shop.Admin.Post("admin/projections/ledger_balances/rebuild", "").Is(202, `{"name": "ledger_balances", "service": "wallet", "head": 2}`)
	ada.Until("me/wallet", balance("5.00"))
	shoptest.Eventually(t, func() error {
		if all := shop.Admin.Get("admin/projections").Is(200); !slices.Contains(fieldsOf(all, "name", "position", "rebuilding"), "ledger_balances 2 false") {
			return fmt.Errorf("%v\nwant the rebuild ended", all)
		}
		return nil
	})
	shop.Admin.Post("admin/projections/orders-to-wallet/rebuild", "").Refused(404, "not_found")
}

func TestDuplicatesAreCountedAndChangeNothing(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("1", "9"), shop.Customer("9")
	release := shop.Hold("orders-to-wallet")
	id := ada.Place(sku, "1")
	release()
	ada.Waiting().Get("orders/"+id).Is(200, completed)
	shop.Drain("orders-to-wallet")

	// As if another replica had relayed the next order's request first.
	shop.SQL("wallet", `UPDATE checkpoints SET position = position + 2, hash = '', revision = revision + 1`)
	ada.Place(sku, "1")
	untilListed(t, shop.Admin, "orders-to-wallet", "1", "duplicates")
	ada.Get("me/wallet").Is(200, balance("8.00"))
}

func TestADeadLetterIsListedAndRetriedButNeverDiscarded(t *testing.T) {
	shop := shoptest.Start(t)
	admin, sku, ada := shop.Admin, shop.Product("1", "99"), shop.Customer("99")
	shop.SQL("wallet", `ALTER TABLE events ADD CONSTRAINT unlucky CHECK (type <> 'PaymentProcessed' OR data->>'amount' <> '13.00')`)
	shop.SQL("invoicing", `ALTER TABLE events ADD CONSTRAINT unlucky CHECK (data->>'total' <> '7.00')`)
	stuck, uninvoiced := ada.Place(sku, "13"), ada.Buy(sku, "7").Is(201, completed).Text("id")
	admin.Until("admin/dead-letters", `{"items": [{}, {}]}`)
	ada.Post("orders/"+stuck+"/cancel", "").Is(202)
	letters := admin.Until("admin/dead-letters", fmt.Sprintf(`{"next": null, "items": [
		{"subscription": "orders-to-wallet", "waiting": 1, "event": {"type": "PaymentRequested", "data": {"order_id": %q}}},
		{"subscription": "orders-to-invoicing", "waiting": 0}]}`, stuck))
	equal(t, "pages", everyPage(admin, "admin/dead-letters?limit=1", "id"), letters.Each("id"))
	if !strings.Contains(letters.Text("items.0.error"), "unlucky") {
		t.Errorf("%v\nwant the cause", letters)
	}
	ada.Buy(sku, "1").Is(201, completed)
	untilListed(t, admin, "orders-to-wallet", "1", "dead_letters")
	hasMetrics(t, admin, `till_dead_letters{subscription="orders-to-wallet"} 1`, `till_orders_unsettled{status="failed"} 1`)
	equal(t, "unsettled", admin.Get("admin/orders?settled=false").Each("id"), []string{stuck})
	admin.Get("admin/audit").Is(200, `{"ok": true}`)

	letter := "admin/dead-letters/" + letters.Text("items.0.id")
	admin.Post(letter+"/discard", "").Refused(409, "not_discardable")
	admin.Post(letter+"/retry", "").Refused(409, "failed_again")
	shop.SQL("wallet", `ALTER TABLE events DROP CONSTRAINT unlucky`)
	shop.SQL("invoicing", `ALTER TABLE events DROP CONSTRAINT unlucky`)
	for _, id := range letters.Each("id") {
		admin.Post("admin/dead-letters/"+id+"/retry", "").Is(200, `{"status": "delivered"}`)
	}
	ada.Until("orders/"+stuck, settled("cancelled"))
	ada.Get("orders/" + uninvoiced + "/invoice").Is(200)
	ada.Get("me/wallet").Is(200, balance("91.00"))
	admin.Get("admin/dead-letters").Is(200, `{"items": []}`)
	for _, gone := range []string{letter + "/retry", letter + "/discard", "admin/dead-letters/1/retry", "admin/dead-letters/x.1/discard"} {
		admin.Post(gone, "").Refused(404, "not_found")
	}
}
