package api_test

import (
	"crypto/rand"
	"fmt"
	"testing"

	"example.com/till/internal/shoptest"
)

func TestProductKeepsItsTermsAndIsFoundBySearch(t *testing.T) {
	shop := shoptest.Shared(t)
	sku := rand.Text()
	const terms = `{"name": "Große 100% Potion", "price": "2.50", "step": "0.5", "fulfilment": "instant", "buyback_price": "1.25",
		"track_stock": false, "max_per_customer": "3", "attributes": {"tags": ["<red>"], "weight": 1.50}, "active": true}`
	shop.Admin.Put("admin/products/"+sku, terms).Is(201, terms)
	shop.Admin.Put("admin/products/"+sku, terms).Is(200, terms)
	equal(t, "events", shop.Events("catalog", "product-"+sku), []string{"ProductListed"})
	shop.Public.Get("products/"+sku).Is(200, terms)
	shop.Public.Get("products?q=potion+GRO%C3%9FE+0%25+"+sku).Is(200, `{"items": [`+terms+`]}`)
	shop.Public.Get("products?q=P_tion+"+sku).Is(200, `{"items": []}`)
}

func TestInactiveProductIsShownOnlyToAdmins(t *testing.T) {
	shop := shoptest.Shared(t)
	sku := shop.Product("1", "1", `"active": false`)
	shop.Public.Get("products/"+sku).Refused(404, "not_found")
	shop.Public.Get("products/"+sku+"/history").Refused(404, "not_found")
	shop.Public.Get("products?q="+sku).Is(200, `{"items": []}`)
	shop.Customer("1").Buy(sku, "1").Refused(422, "unknown_product", "lines[0].sku")
	shop.Admin.Get("admin/products/"+sku).Is(200, `{"active": false}`)
	shop.Admin.Get("admin/products?q="+sku).Is(200, fmt.Sprintf(`{"items": [{"sku": %q}]}`, sku))
}

func TestUnlistedProductHasNoStock(t *testing.T) {
	shop := shoptest.Shared(t)
	shop.Public.Get(stockOf("unlisted")).Refused(404, "not_found")
	shop.Admin.Post("admin/products/unlisted/receipts", `{"quantity": 1}`).Refused(404, "not_found")
}

func TestReservedUnitsCannotBeWrittenOff(t *testing.T) {
	shop := shoptest.Shared(t)
	sku := shop.Product("1", "5", shoptest.Manual)
	shop.Pending(shop.Customer("5"), sku, "3")
	shop.Admin.Post("admin/products/"+sku+"/write-offs", `{"quantity": 3}`).Refused(422, "insufficient_stock", "quantity")
	shop.Admin.Post("admin/products/"+sku+"/write-offs", `{"quantity": 2}`).Is(201, `{"quantity": "2", "available": "0"}`)
	shop.Public.Get(stockOf(sku)).Is(200, stock("3", "3", "0"))
}

func TestCatalogAloneIsOpenToOtherOrigins(t *testing.T) {
	shop := shoptest.Shared(t)
	path, page := "products/"+shop.Product("1", "1"), shop.Public.With("Origin", "https://shop.example")
	const allowed = "Access-Control-Allow-Origin"
	preflight := func(method, path string) string {
		return page.With("Access-Control-Request-Method", method).Do("OPTIONS", path, "").Header.Get(allowed)
	}
	equal(t, "reading", page.Get(path).Is(200).Header.Get(allowed), "*")
	equal(t, "preflights", []string{preflight("GET", path), preflight("PUT", path), preflight("GET", "orders")}, []string{"*", "", ""})
	equal(t, "Allow", shop.Public.Do("OPTIONS", path, "").Is(204).Header.Get("Allow"), "GET, OPTIONS")
	equal(t, "Allow", shop.Admin.Put(path, `{}`).Refused(405, "method_not_allowed").Header.Get("Allow"), "GET, OPTIONS")
}

func TestETagHoldsUntilTheProductChanges(t *testing.T) {
	shop := shoptest.Shared(t)
	sku := shop.Product("1", "1")
	cache := shop.Public.With("If-None-Match", shop.Public.Get("products/"+sku).Is(200).Header.Get("ETag"))
	cache.Get("products/" + sku).Is(304)
	shop.Admin.Put("admin/products/"+sku, `{"name": "Widget", "price": 2}`).Is(200)
	cache.Get("products/"+sku).Is(200, `{"price": "2.00"}`)
}
