package api_test

import (
	"fmt"
	"net/url"
	"slices"
	"testing"

	"example.com/till/internal/shoptest"
)

// pages follows a list, whose path has a query, to its end, and returns a field of each item.
func pages(t *testing.T, client shoptest.Client, path, field string) (all []string) {
	t.Helper()
	for after := ""; ; {
		page := client.Get(path + after).Is(200)
		items := page.Each(field)
		if all = append(all, items...); len(items) == 0 {
			t.Fatalf("an empty page: %v", page)
		}
		if page.Text("next") == "" {
			page.Is(200, `{"next": null}`)
			return all
		}
		after = "&after=" + page.Text("next")
	}
}

func TestEveryListPagesWithoutGapOrRepeat(t *testing.T) {
	shop := shoptest.Start(t)
	ada, names := shop.Customer("100"), []string{"a", "b &", "c/+", "é"}
	keysPath, keys := "admin/customers/"+ada.ID+"/keys", []string{ada.KeyID}
	var orders []string
	for i, name := range names {
		shop.Admin.Put("admin/products/"+url.PathEscape(name), `{"name": "Widget", "price": 1, "track_stock": false}`).Is(201)
		shop.Admin.Put("admin/customers/"+url.PathEscape(name), `{"name": "Bob"}`).Is(201)
		orders = append(orders, ada.Buy(name, "1").Is(201, completed).Text("id"))
		keys = append(keys, shop.Admin.Post(keysPath, `{"name": "spare"}`).Is(201).Text("id"))
		for _, title := range []string{"Widget", "Renamed"} {
			shop.Admin.Put("admin/products/a", fmt.Sprintf(`{"name": %q, "price": %d, "track_stock": false}`, title, i+1)).Is(200)
		}
	}
	shop.Drain("orders-to-wallet")
	shop.Drain("orders-to-invoicing")
	newestFirst := slices.Clone(orders)
	slices.Reverse(newestFirst)
	slices.Sort(keys)

	for _, c := range []struct {
		path, field string
		want        []string
	}{
		{"orders", "id", newestFirst},
		{"admin/orders", "id", newestFirst},
		{"admin/shipments", "order_id", orders},
		{"admin/invoices", "number", []string{"1", "2", "3", "4"}},
		{"me/ledger", "balance", []string{"100.00", "99.00", "98.00", "97.00", "96.00"}},
		{"me/holdings", "sku", names},
		{"products", "sku", names},
		{"admin/products", "sku", names},
		{"products/a/history", "price", []string{"1.00", "2.00", "3.00", "4.00"}},
		{"admin/customers", "id", append([]string{ada.ID}, names...)},
		{keysPath, "id", keys},
	} {
		for limit := 1; limit <= 5; limit++ {
			path := fmt.Sprint(c.path, "?limit=", limit)
			equal(t, path, pages(t, shop.Admin.As(ada.ID), path, c.field), c.want)
			equal(t, "items of "+path, len(shop.Admin.As(ada.ID).Get(path).Each(c.field)), min(limit, len(c.want)))
		}
	}
}

func TestPageHasAHundredItemsUnlessAsked(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("0", "101"), shop.Customer("0")
	equal(t, "outcomes", outcomes(shoptest.Race(101, func(int) shoptest.Reply { return ada.Buy(sku, "1") })), map[string]int{"201": 101})
	first := ada.Get("orders")
	equal(t, "items", len(first.Each("id")), 100)
	ada.Get("orders?after="+first.Text("next")).Is(200, `{"items": [{}], "next": null}`)
}

func TestOrdersAreFiltered(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "1"), shop.Customer("10")
	done := ada.Buy(sku, "1", `"reference": "a & b"`).Is(201, completed).Text("id")
	lost := ada.Until("orders/"+ada.Place(sku, "1"), settled("out_of_stock")).Text("id")
	open := shop.Pending(ada, shop.Product("1", "1", shoptest.Manual), "1")
	for filter, want := range map[string][]string{
		"status=completed": {done}, "status=failed": {lost}, "status=shipping": {open}, "status=submitted": nil,
		"settled=true": {lost, done}, "settled=false": {open}, "settled=false&status=failed": nil,
		"reference=a+%26+b": {done}, "reference=a": nil, "older_than=1h": nil, "older_than=1us": {open, lost, done},
	} {
		equal(t, filter, shop.Admin.Get("admin/orders?customer_id="+ada.ID+"&"+filter).Is(200).Each("id"), want)
	}
	equal(t, "own", ada.Get("orders?status=failed").Each("id"), []string{lost})
}

func TestBooksCanBeReadAsOfATime(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "2"), shop.Customer("10")
	first := ada.Get("orders/" + ada.Buy(sku, "1").Text("id") + "/invoice").Is(200)
	second := ada.Get("orders/" + ada.Buy(sku, "1").Text("id") + "/invoice").Is(200)
	at := ada.Get("me/ledger").Each("at")
	for when, want := range map[string]string{"0001-01-01": "0.00", at[0]: "10.00", at[1]: "9.00", "9999-01-01T00:00:00+02:00": "8.00"} {
		ada.Get("me/wallet?at="+when).Is(200, balance(want))
	}
	equal(t, "ledger", ada.Get("me/ledger?from="+at[1]+"&to="+at[2]).Each("balance"), []string{"9.00"})
	shop.Admin.Get("admin/invoices?from="+first.Text("issued_at")+"&to="+second.Text("issued_at")).Is(200, `{"items": [`+first.Body+`]}`)
}
