package faults

import (
	"fmt"
	"slices"
	"testing"

	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

func TestWithAnyOneDatabaseDownWhatDoesNotNeedItWorks(t *testing.T) {
	t.Parallel()
	site := tilltest.NewSite(t)
	r := site.Serve()
	load := tilltest.NewLoad(t, r)
	sku, ada := load.SKU, load.Customer
	ids := []string{ada.Buy(sku, "1").Is(201, completed).Text("id")}
	routes := []struct {
		client shoptest.Client
		path   string
		needs  []string
	}{
		{r.Public, "/health/live", nil},
		{r.Public, "/info", nil},
		{r.Public, "products", []string{"catalog"}},
		{r.Public, "products/" + sku + "/stock", []string{"catalog", "inventory"}},
		{r.Admin, "admin/customers", []string{"identity"}},
		{r.Admin, "admin/orders", []string{"orders"}},
		{r.Admin, "admin/shipments", []string{"shipping", "orders"}},
		{r.Admin, "admin/invoices", []string{"invoicing"}},
		{r.Admin, "admin/trial-balance", []string{"wallet"}},
		{ada.Client, "orders/" + ids[0], []string{"identity", "orders"}},
		{ada.Client, "me/wallet", []string{"identity", "wallet"}},
	}
	for service := range r.Config.ByService() {
		t.Log("without", service)
		up := r.Down(service)
		for _, route := range routes {
			if !slices.Contains(route.needs, service) {
				route.client.Get(route.path).Is(200)
			}
		}
		if slices.Contains([]string{"orders", "catalog", "identity"}, service) {
			ada.Post("orders", shoptest.Order(sku, "1")).Refused(503, "unavailable")
		} else {
			ids = append(ids, ada.Place(sku, "1"))
		}
		up()
		for _, route := range routes {
			route.client.Until(route.path, `{}`)
		}
		ada.Until("orders/"+ids[len(ids)-1], completed)
	}
	if n := load.Settled(site, r, ids); n != len(ids) {
		t.Errorf("%d orders were accepted, but %d are completed", len(ids), n)
	}
}

// The outage outlasts the orders' deadlines, and many times the five tries that park an event.
func TestALongOutageOfAConsumerLeavesNoDeadLetterAndAllSettles(t *testing.T) {
	t.Parallel()
	for service, stranded := range map[string]string{
		"wallet":   `{"status": "failed", "settled": false, "failure": {"code": "timed_out"}}`,
		"shipping": `{"status": "cancelling"}`,
	} {
		t.Run(service, func(t *testing.T) {
			t.Parallel()
			site := tilltest.NewSite(t, "TILL_TIMEOUT_STOCK_RESERVED=4s", "TILL_TIMEOUT_SHIPPING=4s")
			r := site.Serve()
			load := tilltest.NewLoad(t, r)
			load.Customer.Buy(load.SKU, "1").Is(201, completed)
			up := r.Down(service)
			ids := make([]string, 20)
			for i := range ids {
				ids[i] = load.Customer.Place(load.SKU, "1")
			}
			for _, id := range ids {
				load.Customer.Until("orders/"+id, stranded)
			}
			up()
			load.Settled(site, r, nil)
			for _, id := range ids {
				load.Customer.Get("orders/"+id).Is(200, fmt.Sprintf(`{"id": %q, "settled": true}`, id))
			}
		})
	}
}
