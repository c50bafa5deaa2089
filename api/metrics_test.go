package api_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

// hasMetrics scrapes, and wants a line that begins with each of the texts.
func hasMetrics(t *testing.T, admin shoptest.Client, lines ...string) (scraped string) {
	t.Helper()
	scraped = admin.Get("/metrics").Is(200).Body
	for _, line := range lines {
		if !strings.Contains(scraped, "\n"+line) {
			t.Errorf("/metrics has no %s", line)
		}
	}
	return scraped
}

// documentedMetrics returns the names in the manual's table and in the alerts' expressions.
func documentedMetrics(t *testing.T) (names []string) {
	for _, file := range []string{"../docs/alerts.yml", "../docs/operations.md"} {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range regexp.MustCompile("(?m)^(\\| `till_| +expr:).*").FindAllString(string(text), -1) {
			names = append(names, regexp.MustCompile(`\btill_[a-z_]+`).FindAllString(line, -1)...)
		}
	}
	return names
}

func TestEveryDocumentedMetricExistsFromTheStart(t *testing.T) {
	shop := shoptest.Start(t)
	names := documentedMetrics(t)
	if len(names) < 15 {
		t.Errorf("the docs name only %v", names)
	}
	scraped := hasMetrics(t, shop.Admin, `till_orders_total{outcome="timed_out"} 0`, `till_saga_duration_seconds_bucket{status="completed",le="0.5"} 0`)
	for _, name := range names {
		if !regexp.MustCompile(`\n` + name + `(_count)?\{`).MatchString(scraped) {
			t.Errorf("/metrics has no %s", name)
		}
	}
	shop.Public.With("Authorization", "Bearer "+shoptest.AdminKey).Get("/metrics").Is(200)
	shop.Customer("0").Get("/metrics").Refused(403, "forbidden")
}

func TestMetricsCountOrdersAndOutliveADatabase(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("1", "2"), shop.Customer("9")
	for range 3 {
		ada.Buy(sku, "1").Is(201)
	}
	hasMetrics(t, shop.Admin, `till_orders_total{outcome="completed"} 2`, `till_orders_total{outcome="out_of_stock"} 1`,
		`till_saga_duration_seconds_count{status="completed"} 2`, `till_log_events{service="catalog"} 1`, `till_batch_events_sum{service="catalog"} 1`)

	up := shop.Down("orders", "identity")
	defer up()
	scraped := hasMetrics(t, shop.Admin, `till_log_up{service="orders"} 0`, `till_log_up{service="wallet"} 1`, `till_subscription_paused{subscription="holdings"} 0`)
	equal(t, "stale gauges", regexp.MustCompile(`till_orders_unsettled.*|.*subscription="order.*`).FindAllString(scraped, -1), nil)
	untilListed(t, shop.Admin, "orders-to-wallet", "true", "unreachable")
	untilListed(t, shop.Admin, "holdings", "", "unreachable")
	for _, path := range []string{"services/orders/streams", "services/orders/events", "orders/" + noOrder + "/timeline", "stats", "audit"} {
		shop.Admin.Get("admin/"+path).Refused(503, "unavailable")
	}
}
