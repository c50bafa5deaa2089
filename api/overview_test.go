package api_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
)

type activity struct {
	Placed, Completed int
	Failed            map[string]int
}

// activityOf adds up the intervals.
func activityOf(t *testing.T, admin shoptest.Client, query string) (sum activity) {
	t.Helper()
	var page struct{ Items []activity }
	if err := json.Unmarshal([]byte(admin.Get("admin/stats/activity?"+query).Is(200).Body), &page); err != nil {
		t.Fatal(err)
	}
	sum.Failed = map[string]int{}
	for _, a := range page.Items {
		sum.Placed, sum.Completed = sum.Placed+a.Placed, sum.Completed+a.Completed
		for code, n := range a.Failed {
			sum.Failed[code] += n
		}
	}
	return sum
}

func TestActivityCountsTheOrdersOfEveryReplica(t *testing.T) {
	shop := shoptest.Start(t)
	other, sku, ada := shop.Replica(), shop.Product("2", "3"), shop.Customer("4")
	equal(t, "at first", activityOf(t, shop.Admin, ""), activity{Failed: map[string]int{}})
	ada.Buy(sku, "1").Is(201, completed)
	ada.On(other).Buy(sku, "1").Is(201, completed)
	ada.Buy(sku, "2").Is(201, failed("out_of_stock"))
	ada.On(other).Buy(sku, "1").Is(201, failed("insufficient_funds"))
	want := activity{4, 2, map[string]int{"out_of_stock": 1, "insufficient_funds": 1}}
	for _, replica := range []*shoptest.Shop{shop, other} {
		shoptest.Eventually(t, func() error { return differs(activityOf(t, replica.Admin, "step=1"), want) })
	}

	all := shop.Admin.Get("admin/stats/activity?step=86400&limit=3").Is(200, `{"items": [{}, {}, {}]}`).Each("start")
	equal(t, "from a start on", shop.Admin.Get("admin/stats/activity?step=86400&from=" + all[1]).Each("start")[:2], all[1:])
	shop.Admin.Get("admin/stats/activity?step=0").Refused(422, "invalid_request", "step")
}

func differs(got, want activity) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("got %+v, want %+v", got, want)
	}
	return nil
}

// An order is placed every half second for 7,000, and 250 more in the next hour. One in ten takes 12 times as long.
func TestActivityCountsExactlyInIntervalsOfAnyLength(t *testing.T) {
	shop := shoptest.Start(t)
	for _, relay := range []string{"inventory", "wallet", "shipping", "invoicing", "notifications"} {
		shop.Admin.Post("admin/subscriptions/orders-to-"+relay+"/pause", "").Is(200)
	}
	shop.Admin.Post("admin/subscriptions/order_status/pause", "").Is(200)
	busy := time.Now().UTC().Truncate(time.Hour).Add(-3 * time.Hour)
	shop.SQL("orders", `
		INSERT INTO events
		SELECT n * 4 + v, v, $1::timestamptz + (n / 7000) * interval '1 hour' + n % 7000 * interval '0.5 s'
		       + (v - 1) * interval '10 ms' * (1 + 11 * (n % 10 / 9)), 1, 'order-' || n,
		       ('{OrderSubmitted,PaymentRequested,ShipmentRequested,OrderCompleted}'::text[])[v], '', '', '', '', sha256(''), '{}'
		FROM generate_series(0, 7249) n, generate_series(1, 4) v`, busy)

	hours := shop.Admin.Get("admin/stats/activity?step=3600&from=" + busy.Format(time.RFC3339)).Is(200)
	equal(t, "by the hour", fieldsOf(hours, "placed", "completed", "median_seconds", "p95_seconds")[:2],
		[]string{"7000 7000 0.03125 0.353553", "250 250 0.03125 0.353553"})
	for _, step := range []int{127, 1440, 3601, 86399} {
		intervals := shop.Admin.Get(fmt.Sprint("admin/stats/activity?limit=120&step=", step)).Is(200)
		for i, text := range intervals.Each("start") {
			start, _ := time.Parse(time.RFC3339, text)
			want := shop.SQL("orders", `SELECT count(*) FROM events WHERE version = 1 AND recorded_at >= $1 AND recorded_at < $2`,
				start, start.Add(time.Duration(step)*time.Second))
			equal(t, fmt.Sprintf("placed in %d s from %s", step, text), intervals.Each("placed")[i:i+1], want)
		}
	}
}

func TestNewestInvoicesAndCreditNotesAreTheWholeListReversed(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("1", "99"), shop.Customer("99")
	release := shop.Hold("orders-to-invoicing") // so that some credit notes are issued with their invoice
	for i := range 6 {
		order := ada.Buy(sku, strconv.Itoa(i+1)).Is(201, completed).Text("id")
		if i%2 == 1 {
			shop.Admin.Post("admin/orders/"+order+"/returns", `{"restock": true}`).Is(201)
		}
		if i == 3 {
			release()
		}
	}
	shop.Drain("orders-to-invoicing")
	shop.Drain("wallet-to-invoicing")
	for kind, count := range map[string]int{"invoice": 6, "credit_note": 3} {
		var want []string
		for _, row := range everyPage(shop.Admin, "admin/invoices?", "kind", "number", "order_id", "total") {
			if rest, ok := strings.CutPrefix(row, kind+" "); ok {
				want = append([]string{rest}, want...)
			}
		}
		equal(t, "count of "+kind, len(want), count)
		equal(t, kind, everyPage(shop.Admin, "admin/invoices/newest?limit=2&kind="+kind, "number", "order_id", "total"), want)
	}
}

// The log is then ahead of the read model for most of the time.
func TestNewestInvoicesFillTheirPageDuringCheckout(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("1", "999"), shop.Customer("999")
	for range 3 {
		ada.Buy(sku, "1").Is(201, completed)
	}
	shop.Drain("orders-to-invoicing")
	var clients sync.WaitGroup
	defer clients.Wait()
	for range 8 {
		clients.Go(func() {
			for range 30 {
				ada.Place(sku, "1")
				equal(t, "invoices on the page", len(shop.Admin.Get("admin/invoices/newest?limit=3").Each("number")), 3)
			}
		})
	}
}

func TestAKeyLearnsItsOwnPowers(t *testing.T) {
	shop := shoptest.Shared(t)
	adminKey(shop, "fulfilment").Get("admin/me").Is(200, `{"scopes": ["fulfilment"], "routes": ["GET /api/v1/admin/me",
		"GET /api/v1/admin/shipments", "GET /api/v1/shipments/track/{tracking_number}",
		"POST /api/v1/admin/shipments/{order_id}/dispatch", "POST /api/v1/admin/shipments/{order_id}/fail"]}`)
	if all := shop.Admin.Get("admin/me").Is(200); all.Text("scopes") != "" || !strings.Contains(all.Body, "POST /api/v1/admin/keys") {
		t.Errorf("%v\nwant no limits", all)
	}
	shop.Customer("0").Get("admin/me").Refused(403, "forbidden")
}
