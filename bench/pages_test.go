package bench

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
)

const pageRounds = 31

// pages are the paths to measure. What follows " " is added for a second, deep page.
// Each {name} stands for something in the middle of the shop.
var pages = []string{
	"orders? after={orders}",
	"orders?status=failed after={orders}",
	"orders?status=cancelling",
	"me/ledger? after={wallet}",
	"me/ledger?from={time}",
	"me/holdings? after={sku}",
	"products? after={sku}",
	"products?q=widget after={sku}",
	"products?q=rarity",
	"products/" + SKU(0) + "/history?",
	"admin/products? after={sku}",
	"admin/customers? after={customer}",
	"admin/customers/" + Customer(0) + "/keys?",
	"admin/orders? after={orders}",
	"admin/orders?status=completed after={orders}",
	"admin/orders?status=failed after={orders}",
	"admin/orders?status=cancelling",
	"admin/orders?settled=false after={orders}",
	"admin/orders?settled=true after={orders}",
	"admin/orders?status=failed&settled=false",
	"admin/orders?customer_id=" + Customer(0) + " after={orders}",
	"admin/orders?customer_id=" + Customer(0) + "&status=failed after={orders}",
	"admin/orders?customer_id=" + Customer(9) + "&status=failed",
	"admin/orders?reference=cart-7",
	"admin/orders?older_than=1ms after={orders}",
	"admin/shipments? after={shipping}",
	"admin/shipments?status=pending after={shipping}",
	"admin/shipments?status=dispatched after={shipping}",
	"admin/shipments?status=failed",
	"admin/invoices? after={invoicing}",
	"admin/invoices?from={time}",
	"admin/journal? after={wallet}",
	"admin/journal?from={time}",
	"admin/trial-balance? after={account}",
	"admin/trial-balance?at={time} after={account}",
	"admin/services/orders/streams? after={stream}",
	"admin/services/wallet/streams?prefix=payment-",
	"admin/services/wallet/streams/wallet-" + Customer(0) + "? after={version}",
	"admin/services/orders/events? after={orders}",
	"admin/services/orders/events?type=OrderFailed after={orders}",
	"admin/services/orders/events?type=IncidentAcknowledged after={orders}",
	"admin/services/wallet/events?prefix=holding- after={wallet}",
	"admin/orders/{order}/timeline?",
	"admin/subscriptions?",
	"admin/projections?",
	"admin/dead-letters?",
}

// A reader asks one shop for pages, as its busiest customer or as the admin.
type reader struct {
	b      *testing.B
	conn   *Conn
	key    string
	middle *strings.Replacer
}

func newReader(m *Market, server *Server) reader {
	s, cursor := m.shop, func(key string) string { return base64.RawURLEncoding.EncodeToString([]byte(key)) }
	customer, half := Customer(len(m.Keys)/2), s.Events("orders")/2
	order := Value[string](s, "orders", `SELECT id::text FROM order_status WHERE position > $1 AND status = 'completed' ORDER BY position LIMIT 1`, half)
	pairs := []string{
		"{order}", order, "{stream}", cursor("order-" + order), "{sku}", cursor(SKU(m.Products / 2)),
		"{customer}", cursor(customer), "{account}", cursor("customer:" + customer),
		"{time}", Value[time.Time](s, "orders", `SELECT recorded_at FROM events WHERE position = $1`, half).UTC().Format(time.RFC3339Nano),
		"{version}", Value[string](s, "wallet", `SELECT (max(version) / 2)::text FROM events WHERE stream = $1`, "wallet-"+Customer(0)),
	}
	for _, log := range Logs {
		pairs = append(pairs, "{"+log+"}", strconv.Itoa(s.Events(log)/2))
	}
	return reader{s.b, server.Dial(), m.Keys[0], strings.NewReplacer(pairs...)}
}

func (r reader) get(path string, limit int) (body []byte, took time.Duration) {
	request := Request{Method: http.MethodGet, Path: fmt.Sprint(r.middle.Replace(path), "&limit=", limit), Key: r.key}
	if strings.HasPrefix(path, "admin/") {
		request.Key = AdminKey
	}
	start := time.Now()
	body, err := r.conn.Do(request)
	check(r.b, err)
	return body, time.Since(start)
}

func (r reader) count(path string, limit int) int {
	var page struct{ Items []struct{} }
	body, _ := r.get(path, limit)
	check(r.b, json.Unmarshal(body, &page))
	return len(page.Items)
}

// comparePages asks the two shops in turn, so that noise falls on both alike,
// and for as many items as the small one has, up to a hundred.
func comparePages(b *testing.B, smallShop, largeShop *Market) {
	smallServer, largeServer := smallShop.shop.Serve(), largeShop.shop.Serve()
	defer smallServer.Stop()
	defer largeServer.Stop()
	small, large := newReader(smallShop, smallServer), newReader(largeShop, largeServer)
	table := newTable("PAGE\tITEMS\tSMALL µs\tITEMS\tLARGE µs\tGROWTH\t")
	defer table.Flush()
	worst := 0.0
	for _, path := range firstAndDeep(pages) {
		items := small.count(path, 100)
		limit := max(items, 1)
		var onSmall, onLarge Result
		for range pageRounds {
			_, took := small.get(path, limit)
			onSmall.Each = append(onSmall.Each, took)
			_, took = large.get(path, limit)
			onLarge.Each = append(onLarge.Each, took)
		}
		was, is := onSmall.Quantile(0.1), onLarge.Quantile(0.1) // noise only ever adds
		growth := float64(is) / float64(was)
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%.2f\t%s\n", strings.TrimSuffix(strings.Replace(path, "?&", "?", 1), "?"),
			items, was.Microseconds(), large.count(path, limit), is.Microseconds(), growth, verdict(growth <= mostPageGrowth))
		worst = max(worst, growth)
	}
	b.ReportMetric(worst, "worst-page-growth")
}

func firstAndDeep(pages []string) (paths []string) {
	for _, page := range pages {
		first, deeper, goesDeep := strings.Cut(page, " ")
		if paths = append(paths, first); goesDeep {
			paths = append(paths, first+"&"+deeper)
		}
	}
	return paths
}
