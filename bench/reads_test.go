package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/till/internal/load"
)

const mostReads = 31 // of each path on each shop

// queries are asked beside every route's plain form. A second word is added for a second, deep page.
var queries = []string{
	"orders? after={orders}",
	"orders?status=failed after={orders}",
	"orders?status=cancelling",
	"me/wallet?at={time}",
	"me/ledger? after={wallet}",
	"me/ledger?from={time}",
	"me/holdings? after={at_sku}",
	"products? after={at_sku}",
	"products?q=widget after={at_sku}",
	"products?q=rarity",
	"admin/products? after={at_sku}",
	"admin/customers? after={at_customer}",
	"admin/orders? after={orders}",
	"admin/orders?status=completed after={orders}",
	"admin/orders?status=failed after={orders}",
	"admin/orders?status=cancelling",
	"admin/orders?settled=false after={orders}",
	"admin/orders?settled=true after={orders}",
	"admin/orders?status=failed&settled=false",
	"admin/orders?customer_id={busiest} after={orders}",
	"admin/orders?customer_id={busiest}&status=failed after={orders}",
	"admin/orders?customer_id={quiet}&status=failed",
	"admin/orders?reference=cart-7",
	"admin/orders?older_than=1ms after={orders}",
	"admin/shipments? after={shipping}",
	"admin/shipments?status=pending after={shipping}",
	"admin/shipments?status=dispatched after={shipping}",
	"admin/shipments?status=failed",
	"admin/invoices? after={invoicing}",
	"admin/invoices?from={time}",
	"admin/invoices/newest?kind=credit_note",
	"admin/journal? after={wallet}",
	"admin/journal?from={time}",
	"admin/trial-balance? after={at_account}",
	"admin/trial-balance?at={time} after={at_account}",
	"admin/services/orders/streams? after={at_stream}",
	"admin/services/{service}/streams?prefix=payment-",
	"admin/services/{service}/streams/{stream}? after={version}",
	"admin/services/{service}/streams/{stream}/state?version={version}",
	"admin/services/{service}/streams/{stream}/state?at={time}",
	"admin/services/orders/events? after={orders}",
	"admin/services/orders/events?type=OrderFailed after={orders}",
	"admin/services/orders/events?type=IncidentAcknowledged after={orders}",
	"admin/services/{service}/events?prefix=holding- after={wallet}",
}

// reads asks the two shops in turn for each path, so that noise falls on both alike.
func reads(_ *testing.B, smallShop, largeShop *shop) {
	small, large := newReader(smallShop), newReader(largeShop)
	defer small.close()
	defer large.close()
	progress("READS: the small shop has %d events, and the large one %d", smallShop.events(logs...), largeShop.events(logs...))
	var onSmall, onLarge []figure
	for _, path := range readPaths(small) {
		s, l := compareRead(small, large, path)
		onSmall, onLarge = append(onSmall, s), append(onLarge, l)
	}
	printSideBySide("READS, MEDIAN ms", onSmall, onLarge)
}

// readPaths takes the routes from the server's own description, so that none is missed.
func readPaths(r *reader) []string {
	var spec struct{ Paths map[string]map[string]any }
	check(r.b, r.conn.Decode(get("/openapi.json"), &spec))
	plain := strings.NewReplacer("/api/v1/", "", "orders/{id}", "orders/{order}", "customers/{id}", "customers/{busiest}",
		"admin/webhooks/{id}", "admin/webhooks/{webhook}", "me/webhooks/{id}", "me/webhooks/{own_webhook}")
	paths := map[string]bool{"/openapi.json": true}
	for route, methods := range spec.Paths {
		if methods["get"] != nil {
			paths[plain.Replace(route)] = true
		}
	}
	for _, query := range queries {
		first, deeper, goesDeep := strings.Cut(query, " ")
		if paths[strings.TrimSuffix(first, "?")] = true; goesDeep {
			paths[withQuery(strings.TrimSuffix(first, "?"), deeper)] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

func withQuery(path, query string) string {
	if strings.Contains(path, "?") {
		return path + "&" + query
	}
	return path + "?" + query
}

// compareRead asks a list for only as many items as the small shop has, and a slow path only as often as there is time for.
func compareRead(small, large *reader, path string) (onSmall, onLarge figure) {
	asked := path
	if body, _ := small.time(path); bytes.Contains(body, []byte(`"next":`)) {
		asked = withQuery(path, fmt.Sprint("limit=", max(items(body), 1)))
	}
	s, l := sample{reader: small}, sample{reader: large}
	for start := time.Now(); len(s.Each) == 0 || len(s.Each) < mostReads && time.Since(start) < *size.duration; {
		s.take(asked)
		l.take(asked)
	}
	return s.figure(path), l.figure(path)
}

type sample struct {
	load.Result
	reader *reader
	body   []byte
}

func (s *sample) take(path string) {
	body, took := s.reader.time(path)
	s.body, s.Each = body, append(s.Each, took)
}

func (s *sample) figure(path string) figure {
	return figure{path, load.Milliseconds(s.Quantile(0.5)), fmt.Sprintf("%d items, slowest %.1f", items(s.body), load.Milliseconds(s.Quantile(1)))}
}

// items counts an answer that is no list as one.
func items(body []byte) int {
	var page struct{ Items []struct{} }
	if json.Unmarshal(body, &page) != nil || page.Items == nil {
		return 1
	}
	return len(page.Items)
}
