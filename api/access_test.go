package api_test

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

func TestEveryPrivateRouteDemandsItsCredential(t *testing.T) {
	shop := shoptest.Shared(t)
	ada := shop.Customer("0")
	public := regexp.MustCompile(`^/api/v1/(products|auth/(register|login|email|password/(forgot|reset)))`)
	for _, route := range routes {
		method, path, _ := strings.Cut(regexp.MustCompile(`\{\w+}`).ReplaceAllString(route, noOrder), " ")
		if !strings.HasPrefix(path, "/api/v1/") || public.MatchString(path) {
			continue
		}
		equal(t, route, shop.Public.Do(method, path, "{").Refused(401, "unauthorized").Header.Get("WWW-Authenticate"), "Bearer")
		shop.Public.WithKey(ada.Key+"x").Do(method, path, "{").Refused(401, "unauthorized")
		ada.As(ada.ID).Do(method, path, "{").Refused(403, "forbidden")
		if strings.HasPrefix(path, "/api/v1/admin/") {
			ada.Do(method, path, "{").Refused(403, "forbidden")
		}
	}
}

func TestKeyGoesInEitherHeader(t *testing.T) {
	shop := shoptest.Shared(t)
	ada := shop.Customer("7")
	if !regexp.MustCompile(`^till_live_\w{32}$`).MatchString(ada.Key) {
		t.Errorf("the key is %q", ada.Key)
	}
	shop.Public.With("Authorization", "Bearer "+ada.Key).Get("me/wallet").Is(200, balance("7.00"))
	shop.Public.With("Authorization", "Basic "+ada.Key).Get("me/wallet").Refused(401, "unauthorized")
	equal(t, "rows with the key", rowsWith(shop, "identity", ada.Key), nil)
}

func TestAdminActsOnlyAsACustomerThatExists(t *testing.T) {
	shop := shoptest.Shared(t)
	ada, bob := shop.Customer("7"), shop.Customer("0")
	id := ada.Place(shop.Product("0", "1"), "1")
	shop.Admin.As(ada.ID).Get("me/wallet").Is(200, balance("7.00"))
	shop.Admin.As(bob.ID).Get("orders/"+id).Refused(404, "not_found")
	shop.Admin.Get("orders/" + id).Is(200)
	shop.Admin.As("nobody").Get("me/wallet").Refused(404, "not_found")
	shop.Admin.As("").Get("orders").Refused(422, "invalid_request", "X-Customer-Id")
	shop.Admin.Get("me/wallet").Refused(422, "invalid_request", "X-Customer-Id")
}

func TestOrderNamesItsOwnerAndReachesNoOtherCustomer(t *testing.T) {
	shop := shoptest.Shared(t)
	ada, bob := shop.Customer("10"), shop.Customer("0")
	instant := ada.Buy(shop.Product("1", "1"), "1").Is(201, completed).Text("id")
	manual := shop.Pending(ada, shop.Product("1", "1", shoptest.Manual), "1")
	bob.Post("orders/"+manual+"/cancel", "").Refused(404, "not_found")
	dispatch(shop, manual).Is(200)

	for _, id := range []string{instant, manual} {
		tracking := ada.Waiting().Get("orders/"+id).Is(200, completed).Text("tracking_number")
		for _, path := range []string{"orders/" + id, "orders/" + id + "/invoice", "shipments/track/" + tracking} {
			ada.Until(path, fmt.Sprintf(`{"customer_id": %q}`, ada.ID))
			bob.Waiting().Get(path).Refused(404, "not_found")
		}
		for _, log := range []string{"orders", "shipping"} {
			equal(t, "owners in "+log, shop.SQL(log, `SELECT DISTINCT data ->> 'customer_id' FROM events WHERE correlation_id = $1`, id), []string{ada.ID})
		}
	}
	for _, path := range []string{"orders", "orders?customer_id=" + ada.ID, "me/ledger", "me/holdings"} {
		bob.Get(path).Is(200, `{"items": []}`)
	}
}

func TestRevocationAppliesToTheNextRequestOnEveryReplica(t *testing.T) {
	shop := shoptest.Start(t)
	ada, bob := shop.Customer("0"), shop.Customer("0")
	elsewhere, keys := ada.On(shop.Replica()), "admin/customers/"+ada.ID+"/keys"
	spare := shop.Admin.Post(keys, `{"name": "spare", "rate_limit": 5}`).Is(201)
	shop.Admin.Delete("admin/customers/"+bob.ID+"/keys/"+ada.KeyID).Refused(404, "not_found")
	elsewhere.Get("me/wallet").Is(200)

	shop.Admin.Delete(keys + "/" + ada.KeyID).Is(204)
	elsewhere.Get("me/wallet").Refused(401, "unauthorized")
	elsewhere.WithKey(spare.Text("key")).Get("me/wallet").Is(200)
	equal(t, "keys shown again", shop.Admin.Get(keys).Is(200, `{"items": [{"name": "spare", "rate_limit": 5}]}`).Each("key"), []string{""})
}

func TestRequestIDAndActorAreStoredWithTheEvents(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "10"), shop.Customer("10")
	for sent, kept := range map[string]bool{rand.Text(): true, "": false, strings.Repeat("x", 201): false, "é": false} {
		order := ada.With("X-Request-Id", sent).Buy(sku, "1").Is(201, completed)
		id, returned := order.Text("id"), order.Header.Get("X-Request-Id")
		if returned == "" || (returned == sent) != kept {
			t.Errorf("sent %q and got %q", sent, returned)
		}
		shop.UntilEvent("invoicing", "invoice-"+id, "InvoiceIssued")
		for _, log := range []string{"orders", "inventory", "wallet", "shipping", "invoicing"} {
			equal(t, log, shop.SQL(log, `SELECT DISTINCT request_id FROM events WHERE correlation_id = $1`, id), []string{returned})
		}
		equal(t, "actors", shop.SQL("orders", `SELECT actor FROM events WHERE stream = $1 ORDER BY version`, "order-"+id),
			[]string{ada.KeyID, "system", "system", "system"})
	}
	shop.Public.With("X-Request-Id", "r1").Get("orders").Is(401, `{"request_id": "r1"}`)
}

func TestErasureLeavesNothingPersonalAndKeepsTheBooks(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada, bob, secret := shop.Product("10", "5", shoptest.Manual), shop.Customer("0"), shop.Customer("10"), rand.Text()
	path, named := "admin/customers/"+ada.ID, func(member string) string { return fmt.Sprintf(`%q: %q`, member, secret) }
	shop.Admin.Put(path, `{`+named("name")+`}`).Is(200)
	shop.Admin.Get(path).Is(200, `{`+named("name")+`}`)
	shop.Admin.Post(path+"/keys", `{`+named("name")+`}`).Is(201)
	shop.Admin.Post(path+"/deposits", `{"amount": 100, `+named("reference")+`}`).Is(201)
	shop.Admin.Post(path+"/withdrawals", `{"amount": 1, `+named("reference")+`}`).Is(201)
	equal(t, "references", ada.Get("me/ledger").Each("reference"), []string{secret, secret})
	var ids [3]string
	for i := range ids {
		ids[i] = shop.Pending(ada, sku, "1", named("reference"), `"ship_to": {`+named("street")+`}`)
	}
	kept := bob.Place(sku, "1", `"reference": "mine"`)
	shop.Admin.Delete(path).Refused(409, "open_orders")
	dispatch(shop, ids[0]).Is(200)
	shop.Admin.Post("admin/shipments/"+ids[1]+"/fail", `{`+named("reason")+`}`).Is(200)
	shop.Admin.Post("admin/orders/"+ids[2]+"/fail", `{`+named("reason")+`}`).Is(200)
	for _, id := range ids {
		ada.Until("orders/"+id, `{"settled": true}`)
	}
	for _, service := range []string{"identity", "orders", "wallet", "shipping"} {
		if len(rowsWith(shop, service, secret)) == 0 {
			t.Fatalf("the search finds nothing in %s even before the erasure", service)
		}
	}

	shop.Admin.Delete(path).Is(204)
	for _, service := range append(logs, "identity") { // events cannot be deleted, so none ever held it
		equal(t, "rows in "+service, rowsWith(shop, service, secret), nil)
	}
	ada.Get("me/wallet").Refused(401, "unauthorized")
	shop.Admin.Get(path).Refused(404, "not_found")
	shop.Admin.Post(path+"/keys", `{"name": "again"}`).Refused(404, "not_found")
	shop.Admin.Post(path+"/deposits", `{"amount": 1}`).Refused(404, "not_found")
	shop.Admin.Put(path, `{"name": "Eve"}`).Refused(409, "customer_erased")
	shop.Admin.Delete(path).Is(204)
	shop.Admin.Get("orders/"+ids[0]+"/invoice").Is(200, `{"total": "10.00"}`)
	bob.Get("orders/"+kept).Is(200, `{"reference": "mine"}`)
}

// rowsWith searches every table of a service's database.
func rowsWith(shop *shoptest.Shop, service, text string) []string {
	return shop.SQL(service, shop.SQL(service, `
		SELECT string_agg(format('SELECT t::text FROM %I.%I t WHERE strpos(t::text, %L) > 0', schemaname, relname, $1), ' UNION ALL ')
		FROM pg_stat_user_tables`, text)[0])
}
