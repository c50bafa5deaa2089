package bench

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
)

var consoleOrders = flag.Int("console-orders", 1_000_000, "how many orders BenchmarkConsole's shop holds")

const mostPageTime = 200 * time.Millisecond

// consolePages has the requests that each page makes. Each {name} stands for something in the middle of the shop.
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
	{"customers", "admin/customers?limit=25&after={customer}"},
	{"customer", "admin/customers/{busiest} me/wallet me/holdings?limit=10 me/ledger?limit=25&from={time} admin/orders?limit=5&customer_id={busiest}"},
	{"products", "admin/products?limit=25&q=widget" + strings.Repeat(" products/{product}/stock", 25)},
	{"product", "admin/products/{product} products/{product}/stock products/{product}/history?limit=25"},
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

// BenchmarkConsole times every page of the console on a large shop, and checkout with and without an open overview.
func BenchmarkConsole(b *testing.B) {
	shop := NewShop(b, Build(b))
	server := shop.Serve("--log-level", "warn", "--webhook-allow", "127.0.0.1")
	defer server.Stop()
	m := shop.Open(server, max(*consoleOrders/1000, 25), max(*consoleOrders/100, 10))
	Load(*consoleOrders, fillInFlight, m.trade, server)
	server.Drain()
	shop.Checkpoint()
	timeConsolePages(b, m, server)
	reportConsoleCost(b, m, server)
	b.ReportMetric(0, "ns/op")
}

// timeConsolePages sends a page's requests one after another, which a browser would partly overlap.
func timeConsolePages(b *testing.B, m *Market, server *Server) {
	webhook, remove := busyWebhook(b, m, server)
	defer remove()
	r := newReader(m, server)
	last := Value[int](m.shop, "wallet", `SELECT max(version) FROM events WHERE stream = $1`, "wallet-"+Customer(0))
	names := strings.NewReplacer("{busiest}", Customer(0), "{product}", SKU(1), "{last}", strconv.Itoa(last), "{webhook}", webhook)
	table := newTable("PAGE\tREQUESTS\tFIRST ms\tMEDIAN ms\tSLOWEST ms\t")
	defer table.Flush()
	var worst time.Duration
	for _, page := range consolePages {
		paths := strings.Fields(names.Replace(r.middle.Replace(page.requests)))
		loads := Load(11, 1, func(c *Conn, _ int) error { return c.getAll(paths...) }, server)
		slowest := loads.Quantile(1)
		fmt.Fprintf(table, "%s\t%d\t%.1f\t%.1f\t%.1f\t%s\n", page.name, len(paths),
			loads.Each[0].Seconds()*1000, loads.Quantile(0.5).Seconds()*1000, slowest.Seconds()*1000, verdict(slowest <= mostPageTime))
		worst = max(worst, slowest)
	}
	b.ReportMetric(worst.Seconds()*1000, "slowest-page-ms")
}

// busyWebhook returns a webhook with a hundredth of the orders' deliveries.
func busyWebhook(b *testing.B, m *Market, server *Server) (id string, remove func()) {
	conn := server.Dial()
	var made struct{ ID string }
	receiver := httptest.NewServer(new(counter))
	body, err := conn.Do(Admin(http.MethodPost, "admin/webhooks", `{"url": "`+receiver.URL+`"}`))
	check(b, err)
	check(b, json.Unmarshal(body, &made))
	Load(max(*consoleOrders/100, 25), fillInFlight, m.buyAny, server)
	server.Drain()
	shoptest.Eventually(b, func() error {
		body, err := conn.Do(Admin(http.MethodGet, "admin/webhooks/"+made.ID+"/deliveries?limit=1&status=pending", ""))
		if err == nil && bytes.Contains(body, []byte("pending")) {
			err = errors.New("deliveries are pending")
		}
		return err
	})
	return made.ID, func() {
		check(b, server.Dial().doAll(Admin(http.MethodDelete, "admin/webhooks/"+made.ID, "")))
		receiver.Close()
	}
}

func (c *Conn) getAll(paths ...string) error {
	for _, path := range paths {
		request := Admin(http.MethodGet, path, "")
		if strings.HasPrefix(path, "me/") {
			request.Headers = "X-Customer-Id: " + Customer(0) + "\r\n"
		}
		if _, err := c.Do(request); err != nil {
			return err
		}
	}
	return nil
}
