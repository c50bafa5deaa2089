package bench

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/till/internal/load"
)

const (
	pageLoads    = 11
	mostPageTime = 200 * time.Millisecond
	consolePoll  = 2 * time.Second
)

// consolePages has the requests that each page makes.
var consolePages = []struct{ name, requests string }{
	{"signing in", "admin/me"},
	{"overview, 5m", "admin/stats/activity?step=5&limit=60 admin/subscriptions admin/stats"},
	{"overview, 1h", "admin/stats/activity?step=60&limit=60 admin/subscriptions admin/stats"},
	{"overview, 24h", "admin/stats/activity?step=1440&limit=60 admin/subscriptions admin/stats"},
	{"orders", "admin/orders?limit=25"},
	{"orders, deep", "admin/orders?limit=25&after={orders}"},
	{"orders, failed", "admin/orders?limit=25&status=failed"},
	{"orders, unsettled", "admin/orders?limit=25&status=failed&settled=false"},
	{"orders, old", "admin/orders?limit=25&settled=false&older_than=1m"},
	{"orders, by reference", "admin/orders?limit=25&reference=cart-7"},
	{"orders, by customer", "admin/orders?limit=25&status=shipping&customer_id={busiest}"},
	{"order", "orders/{order} admin/orders/{order}/timeline"},
	{"shipments, pending", "admin/shipments?limit=25&status=pending"},
	{"shipments, dispatched", "admin/shipments?limit=25&status=dispatched&after={shipping}"},
	{"shipments, failed", "admin/shipments?limit=25&status=failed"},
	{"customers", "admin/customers?limit=25&after={at_customer}"},
	{"customer", "admin/customers/{busiest} me/wallet me/holdings?limit=10 me/ledger?limit=25&from={time} admin/orders?limit=5&customer_id={busiest}"},
	{"products", "admin/products?limit=25&q=widget" + strings.Repeat(" products/{sku}/stock", 25)},
	{"product", "admin/products/{sku} products/{sku}/stock products/{sku}/history?limit=25"},
	{"invoices", "admin/invoices/newest?limit=25&kind=invoice"},
	{"returns", "admin/invoices/newest?limit=25&kind=credit_note"},
	{"trial balance", trialBalanceRequests("")},
	{"trial balance, past", trialBalanceRequests("at={time}&")},
	{"operations", "admin/dead-letters?limit=25 admin/subscriptions admin/projections"},
	{"streams", "admin/subscriptions admin/services/orders/events?limit=25&after={orders} admin/services/orders/streams?limit=25"},
	{"stream, of an order", streamRequests("orders", "order-{order}", "2")},
	{"stream, busiest wallet", streamRequests("wallet", "wallet-{busiest}", "{last}")},
	{"stream, the same rewound", streamRequests("wallet", "wallet-{busiest}", "{version}")},
	{"webhooks", "admin/webhooks?limit=25"},
	{"webhook", "admin/webhooks/{webhook} admin/webhooks/{webhook}/deliveries?limit=25"},
}

func trialBalanceRequests(at string) string {
	pastWallets := base64.RawURLEncoding.EncodeToString([]byte("customer;"))
	return fmt.Sprintf("%[1]slimit=1 %[1]safter=%[2]s %[1]slimit=25", "admin/trial-balance?"+at, pastWallets)
}

func streamRequests(service, stream, version string) string {
	return fmt.Sprintf("%[1]s?limit=1&prefix=%[2]s %[1]s/%[2]s?limit=12&after=%[3]s %[1]s/%[2]s/state?version=%[3]s", "admin/services/"+service+"/streams", stream, version)
}

// console times every page on the large shop, and checkout with and without an open overview.
func console(_ *testing.B, _, large *shop) {
	timeConsolePages(large)
	costOfOverview(large.serve())
}

// timeConsolePages sends a page's requests one after another, which a browser would partly overlap.
func timeConsolePages(s *shop) {
	r := newReader(s)
	defer r.close()
	table := newTable("CONSOLE\tREQUESTS\tFIRST ms\tMEDIAN ms\tSLOWEST ms\t")
	defer table.Flush()
	for _, page := range consolePages {
		paths, loads := strings.Fields(page.requests), load.Result{Each: make([]time.Duration, pageLoads)}
		for i := range loads.Each {
			_, loads.Each[i] = r.time(paths...)
		}
		slowest := loads.Quantile(1)
		fmt.Fprintf(table, "%s\t%d\t%.1f\t%.1f\t%.1f\t%s\n", page.name, len(paths), load.Milliseconds(loads.Each[0]),
			load.Milliseconds(loads.Quantile(0.5)), load.Milliseconds(slowest), verdict(slowest <= mostPageTime, mostPageTime.String()))
	}
}

// costOfOverview runs each round as ABBA, so that a drift falls on both kinds alike.
func costOfOverview(server *server) {
	defer server.Stop()
	m := server.openWarm()
	alone := func() float64 { return m.checkout(lasting(*size.duration), m.spread).Rate() }
	watched := func() float64 {
		ctx, stop := context.WithCancel(server.b.Context())
		var watching errgroup.Group
		watching.Go(func() error { return watchOverview(ctx, server.target.Conn()) })
		defer func() { stop(); check(server.b, watching.Wait()) }()
		return alone()
	}
	share := medianOfRounds(func(int) float64 {
		first, with, last := alone(), watched()+watched(), alone()
		return with / (first + last)
	})
	printFigures("CONSOLE", figure{"checkout with the overview open, of the usual rate", share, verdict(share > 0.95, "0.95")})
}

// watchOverview polls as the open page does.
func watchOverview(ctx context.Context, conn *load.Conn) error {
	defer conn.Close()
	for asked := time.Now(); ; {
		from := asked.Add(-time.Second).UTC().Format(time.RFC3339)
		asked = time.Now()
		if err := conn.DoAll(get("admin/stats/activity?step=5&limit=60&from="+from), get("admin/subscriptions"), get("admin/stats")); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Until(asked.Add(consolePoll))):
		}
	}
}
