package api_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
)

// foldOfPostings is the trial balance just before $1, straight from the wallet's log.
const foldOfPostings = `
	WITH postings (debit, credit, amount) AS (
		SELECT CASE type WHEN 'WalletCredited' THEN data->>'against' WHEN 'WalletDebited' THEN 'customer:' || (data->>'customer_id') ELSE 'escrow' END,
		       CASE type WHEN 'WalletDebited' THEN data->>'against' WHEN 'WalletCredited' THEN 'customer:' || (data->>'customer_id') ELSE 'revenue' END,
		       (data->>'amount')::numeric
		FROM events WHERE type IN ('WalletCredited', 'WalletDebited', 'PaymentCaptured') AND recorded_at < $1)
	SELECT account || ' ' || sum(change) FROM postings, LATERAL (VALUES (debit, -amount), (credit, amount)) sides (account, change)
	GROUP BY account ORDER BY account COLLATE "C"`

func TestTheTrialBalanceAtAnyTimeIsAFoldOfTheLogAndFinal(t *testing.T) {
	const folio, products = 4096, 60
	shop := shoptest.Start(t)
	buyers, lines := []shoptest.Customer{shop.Customer("9000"), shop.Customer("9000"), shop.Customer("9000")}, make([]string, products)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"sku": %q, "quantity": 1}`, shop.Product("0.37", "0", `"track_stock": false`))
	}
	fill := func(orders int) { // each line's holding is an event in the wallet's log
		for _, bought := range shoptest.Race(orders, func(i int) shoptest.Reply {
			return buyers[i%len(buyers)].Waiting().Post("orders", `{"lines": [`+strings.Join(lines, ",")+`]}`)
		}) {
			bought.Is(201, completed)
		}
		shop.Drain("orders-to-wallet")
	}
	trial := func(at string) []string {
		return everyPage(shop.Admin, "admin/trial-balance?limit=2&at="+at, "account", "balance")
	}
	answers := map[string][]string{}
	ask := func() {
		now := time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")
		answers[now] = trial(now)
	}
	answers["2001-01-01T00:00:00Z"] = trial("2001-01-01T00:00:00Z")
	ask()
	fill(folio/(products+3) - 1)
	shop.Pending(buyers[0], shop.Product("5", "1", shoptest.Manual), "1")
	for head := 0; head < folio+4; head, _ = strconv.Atoi(shop.SQL("wallet", `SELECT max(position) FROM events`)[0]) {
		shop.Admin.Post("admin/customers/"+shop.Customer("0").ID+"/deposits", `{"amount": "0.01", "source": "card"}`).Is(201)
		if head > folio-6 {
			ask()
		}
	}
	last := shop.Admin.Get("admin/services/wallet/events?after=4096").Text("items.0.recorded_at")
	answers[last] = trial(last)
	fill(3)
	ask()

	for at, first := range answers {
		equal(t, "before "+at, first, shop.SQL("wallet", foldOfPostings, at))
		equal(t, "asked again before "+at, everyPage(shop.Admin, "admin/trial-balance?at="+at, "account", "balance"), first)
	}
	equal(t, "now", everyPage(shop.Admin, "admin/trial-balance?limit=7", "account", "balance"), shop.SQL("wallet", foldOfPostings, "infinity"))
	shop.Admin.Get("admin/trial-balance?at=2999-01-01T00:00:00Z").Refused(422, "invalid_request", "at")
}

func TestAnIncidentIsInTheAuditUntilItIsAcknowledged(t *testing.T) {
	shop := shoptest.Start(t)
	admin, ada := shop.Admin, shop.Customer("5")
	id := shop.Pending(ada, shop.Product("1", "1", shoptest.Manual), "1")
	acknowledge := "admin/orders/" + id + "/acknowledge"
	admin.Get("admin/audit").Is(200, `{"ok": true, "violations": []}`)
	admin.Post(acknowledge, "").Refused(409, "no_incident")
	admin.Post("admin/orders/"+noOrder+"/acknowledge", "").Refused(404, "not_found")

	release := shop.Hold("orders-to-shipping")
	ada.Post("orders/"+id+"/cancel", "").Is(202)
	admin.Get("admin/stats").Is(200, `{"unsettled": {"cancelling": {"count": 1}, "shipping": {"count": 0, "oldest_age_seconds": 0}}}`)
	admin.Post("admin/orders/"+id+"/fail", `{"reason": "fraud"}`).Is(200, failed("forced"))
	dispatch(shop, id).Is(200)
	release()
	admin.Until("admin/audit", fmt.Sprintf(`{"ok": false, "violations": [{"kind": "incident", "subject": %q}]}`, id))

	for range 2 {
		admin.Post(acknowledge, "").Is(200, failed("forced"))
	}
	admin.Get("admin/audit").Is(200, `{"ok": true, "violations": []}`)
	equal(t, "acknowledgements", strings.Count(strings.Join(shop.Events("orders", "order-"+id), " "), "IncidentAcknowledged"), 1)
}
