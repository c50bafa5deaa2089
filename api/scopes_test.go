package api_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

func adminKey(shop *shoptest.Shop, scopes ...string) shoptest.Client {
	return shop.Public.WithKey(shop.Admin.Post("admin/keys", `{"name": "x", "scopes": ["`+strings.Join(scopes, `", "`)+`"]}`).Is(201).Text("key"))
}

func TestEveryRouteHasItsScopesAndTakesNoOther(t *testing.T) {
	shop := shoptest.Shared(t)
	var doc struct {
		Paths map[string]map[string]struct {
			Security []any
			Scopes   []string `json:"x-scopes"`
		}
	}
	if err := json.Unmarshal([]byte(shop.Public.Get("/openapi.json").Body), &doc); err != nil {
		t.Fatal(err)
	}
	for _, scope := range []string{"read", "catalog", "fulfilment", "money", "operations"} {
		key := adminKey(shop, scope).As("nobody").With("Accept", "application/json")
		for path, methods := range doc.Paths {
			for method, op := range methods {
				if takesKeys := len(op.Security) > 1; takesKeys && op.Scopes == nil {
					t.Fatalf("%s %s is missing from routeScopes", method, path)
				}
				if len(op.Security) == 0 {
					continue
				}
				reply := key.Do(strings.ToUpper(method), regexp.MustCompile(`\{\w+}`).ReplaceAllString(path, noOrder), "{")
				if allowed := reply.Status != 403; allowed != slices.Contains(op.Scopes, scope) || allowed && scope == "read" && method != "get" {
					t.Errorf("with %s, of %s: %v", scope, op.Scopes, reply)
				}
			}
		}
	}
}

func TestWarehouseKeyDecidesShipmentsAndMintsNothing(t *testing.T) {
	shop := shoptest.Shared(t)
	warehouse, ada := adminKey(shop, "fulfilment"), shop.Customer("1")
	order := shop.Pending(ada, shop.Product("1", "1", shoptest.Manual), "1")
	if pending := warehouse.Get("admin/shipments?status=pending&limit=1000").Is(200); !slices.Contains(pending.Each("order_id"), order) {
		t.Errorf("%s is not in %v", order, pending)
	}
	warehouse.Post("admin/shipments/"+order+"/dispatch", `{"tracking_number": "`+order+`"}`).Is(200)
	warehouse.Post("admin/customers/"+ada.ID+"/deposits", `{"amount": 1}`).Refused(403, "forbidden")
	adminKey(shop, "fulfilment", "money").Post("admin/customers/"+ada.ID+"/deposits", `{"amount": 1}`).Is(201)
}

func TestNoLimitedKeyWidensItsPowers(t *testing.T) {
	shop := shoptest.Shared(t)
	key, ada, sku := adminKey(shop, "read", "catalog", "fulfilment", "money", "operations"), shop.Customer("1"), shop.Product("1", "1")
	key.Post("admin/keys", `{"name": "wider"}`).Refused(403, "forbidden")
	key.Post("admin/customers/"+ada.ID+"/keys", `{"name": "hers"}`).Refused(403, "forbidden")
	key.As(ada.ID).Post("me/keys", `{"name": "hers"}`).Refused(403, "forbidden")
	key.As(ada.ID).Post("orders", `{"lines": [{"sku": "`+sku+`", "quantity": 1, "unit_price": 0}]}`).Refused(403, "forbidden")
	key.As(ada.ID).Buy(sku, "1").Refused(403, "forbidden")
	for _, scopes := range []string{`[]`, `null`, `["everything"]`, `"read"`} {
		shop.Admin.Post("admin/keys", `{"name": "unclear", "scopes": `+scopes+`}`).Refused(422, "invalid_request")
	}
}

func TestAdminKeysAreAddedListedAndRevoked(t *testing.T) {
	shop := shoptest.Shared(t)
	issued, ada := shop.Admin.Post("admin/keys", `{"name": "second"}`).Is(201), shop.Customer("0")
	second, id := shop.Public.WithKey(issued.Text("key")), issued.Text("id")
	listed := func() bool { return slices.Contains(shop.Admin.Get("admin/keys").Is(200).Each("id"), id) }
	second.Post("admin/keys", `{"name": "third", "scopes": ["read", "money", "read"]}`).Is(201, `{"scopes": ["money", "read"]}`)
	second.Delete("admin/keys/admin").Refused(422, "invalid_request")
	second.Delete("admin/keys/"+ada.KeyID).Refused(404, "not_found")
	second.Delete("admin/customers/"+ada.ID+"/keys/"+id).Refused(404, "not_found")
	equal(t, "listed", listed(), true)
	shop.Admin.Delete("admin/keys/" + id).Is(204)
	second.Get("admin/keys").Refused(401, "unauthorized")
	equal(t, "listed after its revocation", listed(), false)
}
