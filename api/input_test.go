package api_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/url"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

func TestDecimalsAreReadExactlyFromStringsAndNumbers(t *testing.T) {
	shop := shoptest.Shared(t)
	path := "admin/products/" + shop.Product("1", "0")
	for written, shown := range map[string]string{
		`1`: "1.00", `"1"`: "1.00", `"1.0"`: "1.00", `0`: "0.00", `0.1`: "0.10", `12.345`: "12.345", `"0.000100"`: "0.0001",
		`1.5e2`: "150.00", `"\u0031"`: "1.00", `999999999999.9999`: "999999999999.9999",
	} {
		want := fmt.Sprintf(`{"price": %q}`, shown)
		shop.Admin.Put(path, `{"name": "Widget", "price": `+written+`}`).Is(200, want)
		shop.Admin.Get(path).Is(200, want)
	}
}

func TestBadBodyNamesItsFieldAndAppendsNothing(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada, requestID := shop.Product("2", "10", shoptest.Manual), shop.Customer("100"), rand.Text()
	id := shop.Pending(ada, sku, "1")
	admin := shop.Admin.As(ada.ID).With("X-Request-Id", requestID)
	const invalid, quantity, malformed = "invalid_request", "invalid_quantity", "malformed_request"
	order := func(more string) string { return shoptest.Order(sku, "1", more) }
	line := func(members string) string {
		return fmt.Sprintf(`{"lines": [{"sku": %q, "quantity": 1}, {%s}]}`, sku, members)
	}
	units := func(written string) string { return line(fmt.Sprintf(`"sku": %q, "quantity": %s`, sku, written)) }
	product := func(more string) string { return `{"name": "Widget", "price": 1, ` + more + `}` }

	for route, cases := range map[string][]struct{ body, code, field string }{
		"POST orders": {
			{``, malformed, "body"},
			{`{"lines": [`, malformed, "lines"},
			{`{} {}`, malformed, "body"},
			{`null`, invalid, "body"},
			{`[]`, invalid, "body"},
			{`{}`, invalid, "lines"},
			{`{"lines": null}`, invalid, "lines"},
			{`{"lines": []}`, invalid, "lines"},
			{`{"lines": [null]}`, invalid, "lines[0]"},
			{line(`"quantity": 1`), invalid, "lines[1].sku"},
			{line(`"sku": "x"`), invalid, "lines[1].quantity"},
			{line(`"sku": "", "quantity": 1`), invalid, "lines[1].sku"},
			{line(`"sku": null, "quantity": 1`), invalid, "lines[1].sku"},
			{line(`"sku": 7, "quantity": 1`), invalid, "lines[1].sku"},
			{line(`"sku": "a\u0000", "quantity": 1`), invalid, "lines[1].sku"},
			{line(`"sku": "\ud83d", "quantity": 1`), malformed, "lines[1].sku"},
			{line(`"sku": "x", "sku": "y", "quantity": 1`), malformed, "lines[1].sku"},
			{line(`"sku": "unlisted", "quantity": 1`), "unknown_product", "lines[1].sku"},
			{units(`0`), quantity, "lines[1].quantity"},
			{units(`-1`), quantity, "lines[1].quantity"},
			{units(`1.5`), quantity, "lines[1].quantity"},
			{units(`"1.00001"`), quantity, "lines[1].quantity"},
			{units(`1.0000000000000000001`), quantity, "lines[1].quantity"},
			{units(`1e12`), quantity, "lines[1].quantity"},
			{units(`"NaN"`), quantity, "lines[1].quantity"},
			{units(`""`), quantity, "lines[1].quantity"},
			{units(`true`), quantity, "lines[1].quantity"},
			{units(`null`), invalid, "lines[1].quantity"},
			{units(`1e999`), malformed, "lines[1].quantity"},
			{units(`900000000000`), "too_large", "lines[1].quantity"},
			{units(`1, "unit_price": -1`), invalid, "lines[1].unit_price"},
			{order(`"max_total": "1.001"`), invalid, "max_total"},
			{order(`"colour": "red"`), invalid, "colour"},
			{order(`"Reference": "r"`), invalid, "Reference"},
			{order(`"lines": []`), malformed, "lines"},
			{order(`"reference": "a\u0000b"`), invalid, "reference"},
			{order(`"reference": "\udc00"`), malformed, "reference"},
			{order("\"reference\": \"\xff\""), malformed, "reference"},
			{order(`"reference": "` + strings.Repeat("r", 2001) + `"`), invalid, "reference"},
			{order(`"ship_to": "Oslo"`), invalid, "ship_to"},
			{order(`"ship_to": {"a\u0000": 1}`), invalid, "ship_to"},
			{order(`"ship_to": {"a": 1, "a": 2}`), malformed, "ship_to.a"},
			{order(`"ship_to": {"a": "` + strings.Repeat("a", 17<<10) + `"}`), invalid, "ship_to"},
			{order(`"ship_to": ` + strings.Repeat(`{"a":`, 40) + `1` + strings.Repeat(`}`, 40)), invalid, "ship_to"},
		},
		"PUT admin/products/" + sku: {
			{`{"price": 1}`, invalid, "name"},
			{`{"name": "Widget"}`, invalid, "price"},
			{`{"name": "Widget", "price": null}`, invalid, "price"},
			{`{"name": "Widget", "Price": 1}`, invalid, "price"},
			{`{"name": "", "price": 1}`, invalid, "name"},
			{`{"name": "a\u0000", "price": 1}`, invalid, "name"},
			{`{"name": "Widget", "price": "0.00001"}`, invalid, "price"},
			{`{"name": "Widget", "price": -1}`, invalid, "price"},
			{`{"name": "Widget", "price": "1,5"}`, invalid, "price"},
			{`{"name": "Widget", "price": 1000000000000}`, invalid, "price"},
			{product(`"step": 0`), quantity, "step"},
			{product(`"max_per_customer": 0`), quantity, "max_per_customer"},
			{product(`"fulfilment": "drone"`), invalid, "fulfilment"},
			{product(`"buyback_price": 2`), invalid, "buyback_price"},
			{product(`"buyback_price": 1, "fulfilment": "manual"`), invalid, "buyback_price"},
			{product(`"track_stock": "yes"`), invalid, "track_stock"},
			{product(`"attributes": [1]`), invalid, "attributes"},
			{product(`"attributes": {"a": ["\u0000"]}`), invalid, "attributes"},
		},
		"POST admin/customers/" + ada.ID + "/deposits": {
			{`{}`, invalid, "amount"},
			{`{"amount": 0}`, invalid, "amount"},
			{`{"amount": "-5"}`, invalid, "amount"},
			{`{"amount": 0.001}`, invalid, "amount"},
			{`{"amount": 1, "amount": 1000}`, malformed, "amount"},
			{`{"amount": 1, "AMOUNT": 1000}`, invalid, "AMOUNT"},
			{`{"amount": "999999999999.99"}`, "too_large", "amount"},
			{`{"amount": 1, "source": ""}`, invalid, "source"},
			{`{"amount": 1, "reference": "\u0000"}`, invalid, "reference"},
		},
		"POST admin/customers/" + ada.ID + "/withdrawals": {{`{"amount": 101}`, "insufficient_funds", "amount"}},
		"POST admin/products/" + sku + "/receipts":        {{`{"quantity": 0}`, quantity, "quantity"}, {`{"quantity": 999999999999}`, "too_large", "quantity"}},
		"POST admin/products/" + sku + "/write-offs":      {{`{"quantity": 10}`, "insufficient_stock", "quantity"}},
		"POST me/holdings/" + sku + "/consume":            {{`{"quantity": 1}`, "over_holding", "quantity"}},
		"PUT admin/customers/" + ada.ID:                   {{`{}`, invalid, "name"}, {`{"name": "\u0000"}`, invalid, "name"}},
		"POST admin/customers/" + ada.ID + "/keys": {
			{`{"name": "k", "rate_limit": 0}`, invalid, "rate_limit"},
			{`{"name": "k", "rate_limit": 1.5}`, invalid, "rate_limit"},
			{`{"name": "k", "rate_limit": 1.0}`, invalid, "rate_limit"},
		},
		"POST admin/shipments/" + id + "/dispatch": {{`{}`, invalid, "tracking_number"}, {`{"tracking_number": "\u0000"}`, invalid, "tracking_number"}},
		"POST admin/shipments/" + id + "/fail":     {{`{"reason": "\u0000"}`, invalid, "reason"}},
		"POST admin/orders/" + id + "/fail":        {{`{"reason": "\u0000"}`, invalid, "reason"}, {`{"reason": 1}`, invalid, "reason"}},
	} {
		method, path, _ := strings.Cut(route, " ")
		for _, c := range cases {
			status := 422
			if c.code == malformed {
				status = 400
			}
			admin.Do(method, path, c.body).Refused(status, c.code, c.field)
		}
	}
	for _, log := range logs {
		equal(t, "events in "+log, shop.SQL(log, `SELECT type FROM events WHERE request_id = $1`, requestID), nil)
	}
}

func TestNullStandsForAnOptionalFieldLeftOut(t *testing.T) {
	shop := shoptest.Shared(t)
	sku := shop.Product("1", "1", `"step": null, "fulfilment": null, "buyback_price": null, "track_stock": null`,
		`"max_per_customer": null, "attributes": null, "active": null`)
	shop.Public.Get("products/"+sku).Is(200, `{"step": "1", "fulfilment": "instant", "buyback_price": null, "track_stock": true,
		"max_per_customer": null, "attributes": {}, "active": true}`)
	shop.Customer("1").Buy(sku, "1", `"max_total": null, "reference": null, "ship_to": null`).Is(201, completed)
}

func TestBadParameterIsNamed(t *testing.T) {
	shop := shoptest.Shared(t)
	admin := shop.Admin.As(shop.Customer("0").ID)
	for path, field := range map[string]string{
		"orders/7": "id", "orders/7/invoice": "id", "orders?status=lost": "status", "orders?after=x": "after", "orders?after=-1": "after",
		"orders?limit=0": "limit", "orders?limit=1001": "limit", "orders?limit=x": "limit",
		"admin/orders?settled=maybe": "settled", "admin/orders?older_than=ages": "older_than", "admin/orders?older_than=-1s": "older_than",
		"admin/orders?customer_id=%00": "customer_id", "admin/orders?reference=%00": "reference", "admin/orders?reference=%FF": "reference",
		"admin/shipments?status=lost": "status", "admin/invoices?from=today": "from", "me/wallet?at=2027-13-01": "at", "me/ledger?to=1": "to",
		"products?q=%00": "q", "products?after=AA": "after", "products?after=!": "after", "shipments/track/%00": "tracking_number",
		"products/%00": "sku", "products/%FF": "sku", "products/%20x": "sku", "products/a%0Ab/stock": "sku", "admin/customers/%00": "id",
		"products/" + strings.Repeat("x", 65): "sku",
	} {
		admin.Get(path).Refused(422, "invalid_request", field)
	}
}

func TestIDsMayHoldAnyPrintableCharacter(t *testing.T) {
	shop := shoptest.Start(t)
	for _, id := range []string{"a b", "a/b", "a%2Fb", "100%", "50%/x", "a+b", "?#&=;", "Größe 大 🎁", "..", "Aa", "aA", `"'\{}`, strings.Repeat("é", 64)} {
		path, ada := url.PathEscape(id), shop.Admin.As(id)
		shop.Admin.Put("admin/products/"+path, `{"name": "Widget", "price": 1}`).Is(201, fmt.Sprintf(`{"sku": %q}`, id))
		shop.Admin.Put("admin/customers/"+path, `{"name": "Ada"}`).Is(201, fmt.Sprintf(`{"id": %q}`, id))
		shop.Admin.Post("admin/products/"+path+"/receipts", `{"quantity": 3}`).Is(201)
		shop.Admin.Post("admin/customers/"+path+"/deposits", `{"amount": 3}`).Is(201)
		ada.Buy(id, "2").Is(201, completed, fmt.Sprintf(`{"customer_id": %q}`, id))
		ada.Until("me/holdings", fmt.Sprintf(`{"items": [{"sku": %q, "quantity": "2"}]}`, id))
		ada.Post("me/holdings/"+path+"/consume", `{"quantity": 1}`).Is(201, `{"held": "1"}`)
		shop.Public.Until(stockOf(path), stock("1", "0", "1"))
		shop.Admin.Get("admin/orders?customer_id="+url.QueryEscape(id)).Is(200, `{"items": [{}]}`)
	}
}

func TestEmptyIDInAPathIsRefused(t *testing.T) {
	shop := shoptest.Shared(t)
	ada := shop.Customer("0")
	ada.Post("me/holdings//consume", `{"quantity": 1}`).Refused(422, "invalid_request", "sku")
	shop.Admin.Post("admin/customers//deposits", `{"amount": 1}`).Refused(422, "invalid_request", "id")
	shop.Admin.Put("admin/products/", `{"name": "Widget", "price": 1}`).Refused(404, "not_found")
}

func TestBodyIsAtMostOneMebibyte(t *testing.T) {
	shop := shoptest.Shared(t)
	path := "admin/customers/" + shop.Customer("0").ID
	const body = `{"name": "Ada"}`
	full := body + strings.Repeat(" ", 1<<20-len(body))
	chunked := func(text string) io.Reader { return io.MultiReader(strings.NewReader(text)) }
	shop.Admin.Put(path, full).Is(200)
	shop.Admin.Send("PUT", path, chunked(full)).Is(200)
	shop.Admin.Put(path, full+" ").Refused(413, "body_too_large")
	shop.Admin.Send("PUT", path, chunked(full+" ")).Refused(413, "body_too_large")
}

func TestWrongRouteMethodOrMediaTypeIsAProblem(t *testing.T) {
	shop := shoptest.Shared(t)
	shop.Admin.Get("nowhere").Refused(404, "not_found")
	equal(t, "Allow", shop.Admin.Delete("orders").Refused(405, "method_not_allowed").Header.Get("Allow"), "GET, POST")
	shop.Admin.With("Content-Type", "text/plain").Put("admin/customers/x", `{"name": "Ada"}`).Refused(415, "unsupported_media_type")
	shop.Admin.With("Content-Type", "Application/JSON; charset=utf-8").Put("admin/customers/"+shop.Customer("0").ID, `{"name": "Ada"}`).Is(200)
	shop.Admin.With("Accept", "text/html").Get("orders/"+noOrder).Refused(404, "not_found")
}
