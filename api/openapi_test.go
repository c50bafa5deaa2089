package api_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

var routes = []string{
	"GET /health", "GET /health/live", "GET /health/ready", "GET /info",

	"POST /api/v1/orders", "GET /api/v1/orders", "GET /api/v1/orders/{id}", "POST /api/v1/orders/{id}/cancel",
	"GET /api/v1/orders/{id}/invoice", "GET /api/v1/shipments/track/{tracking_number}",
	"GET /api/v1/me/wallet", "GET /api/v1/me/ledger", "GET /api/v1/me/holdings", "POST /api/v1/me/holdings/{sku}/consume",
	"GET /api/v1/products", "GET /api/v1/products/{sku}", "GET /api/v1/products/{sku}/stock", "GET /api/v1/products/{sku}/history",

	"POST /api/v1/auth/register", "POST /api/v1/auth/login", "POST /api/v1/auth/logout", "POST /api/v1/auth/email/resend", "POST /api/v1/auth/email/verify",
	"POST /api/v1/auth/password/forgot", "POST /api/v1/auth/password/reset", "POST /api/v1/auth/password/change",
	"GET /api/v1/me/keys", "POST /api/v1/me/keys", "DELETE /api/v1/me/keys/{key_id}",
	"GET /api/v1/admin/me", "GET /api/v1/admin/stats/activity", "GET /api/v1/admin/invoices/newest",
	"GET /api/v1/admin/keys", "POST /api/v1/admin/keys", "DELETE /api/v1/admin/keys/{key_id}",

	"GET /api/v1/admin/products", "GET /api/v1/admin/products/{sku}", "PUT /api/v1/admin/products/{sku}",
	"POST /api/v1/admin/products/{sku}/receipts", "POST /api/v1/admin/products/{sku}/write-offs",
	"GET /api/v1/admin/customers", "GET /api/v1/admin/customers/{id}", "PUT /api/v1/admin/customers/{id}", "DELETE /api/v1/admin/customers/{id}",
	"GET /api/v1/admin/customers/{id}/keys", "POST /api/v1/admin/customers/{id}/keys", "DELETE /api/v1/admin/customers/{id}/keys/{key_id}",
	"POST /api/v1/admin/customers/{id}/deposits", "POST /api/v1/admin/customers/{id}/withdrawals",
	"GET /api/v1/admin/orders", "POST /api/v1/admin/orders/{id}/fail", "GET /api/v1/admin/invoices",
	"POST /api/v1/desk/sell", "POST /api/v1/admin/orders/{id}/returns", "POST /api/v1/admin/deposits/{id}/reverse", "GET /api/v1/admin/journal",
	"GET /api/v1/admin/shipments", "POST /api/v1/admin/shipments/{order_id}/dispatch", "POST /api/v1/admin/shipments/{order_id}/fail",

	"GET /api/v1/me/webhooks", "POST /api/v1/me/webhooks", "GET /api/v1/me/webhooks/{id}", "DELETE /api/v1/me/webhooks/{id}",
	"POST /api/v1/me/webhooks/{id}/rotate", "POST /api/v1/me/webhooks/{id}/enable",
	"GET /api/v1/me/webhooks/{id}/deliveries", "POST /api/v1/me/webhooks/{id}/deliveries/{delivery_id}/redeliver",
	"GET /api/v1/admin/webhooks", "POST /api/v1/admin/webhooks", "GET /api/v1/admin/webhooks/{id}", "DELETE /api/v1/admin/webhooks/{id}",
	"POST /api/v1/admin/webhooks/{id}/rotate", "POST /api/v1/admin/webhooks/{id}/enable",
	"GET /api/v1/admin/webhooks/{id}/deliveries", "POST /api/v1/admin/webhooks/{id}/deliveries/{delivery_id}/redeliver",

	"GET /api/v1/orders/{id}/updates", "GET /api/v1/admin/orders/{id}/timeline", "POST /api/v1/admin/orders/{id}/acknowledge",
	"GET /api/v1/admin/services/{service}/streams", "GET /api/v1/admin/services/{service}/streams/{stream}",
	"GET /api/v1/admin/services/{service}/streams/{stream}/state", "GET /api/v1/admin/services/{service}/events",
	"GET /api/v1/admin/subscriptions", "POST /api/v1/admin/subscriptions/{name}/pause", "POST /api/v1/admin/subscriptions/{name}/resume",
	"GET /api/v1/admin/dead-letters", "POST /api/v1/admin/dead-letters/{id}/retry", "POST /api/v1/admin/dead-letters/{id}/discard",
	"GET /api/v1/admin/projections", "POST /api/v1/admin/projections/{name}/rebuild",
	"GET /api/v1/admin/trial-balance", "GET /api/v1/admin/audit", "GET /api/v1/admin/stats", "GET /metrics",
}

type document struct {
	OpenAPI    string
	Paths      map[string]map[string]operation
	Components struct{ Schemas json.RawMessage }
}

type operation struct {
	OperationID string
	Parameters  []struct{ Name, In string }
	Responses   map[string]any
}

func readDocument(t *testing.T, shop *shoptest.Shop) (doc document, text string) {
	t.Helper()
	text = shop.Public.Get("/openapi.json").Is(200, `{"openapi": "3.1.0", "info": {"title": "Till"}}`).Body
	if err := json.Unmarshal([]byte(text), &doc); err != nil {
		t.Fatal(err)
	}
	return doc, text
}

func TestOpenAPIDescribesEveryRoute(t *testing.T) {
	doc, _ := readDocument(t, shoptest.Shared(t))
	var listed []string
	ids := map[string]bool{"": true}
	for path, methods := range doc.Paths {
		for method, op := range methods {
			listed = append(listed, strings.ToUpper(method)+" "+path)
			unfilled := path
			for _, p := range op.Parameters {
				if p.In == "path" {
					unfilled = strings.Replace(unfilled, "{"+p.Name+"}", "", 1)
				}
			}
			if ids[op.OperationID] || len(op.Responses) == 0 || strings.Contains(unfilled, "{") {
				t.Errorf("%s %s lacks an id of its own, a response or a parameter: %+v", method, path, op)
			}
			ids[op.OperationID] = true
		}
	}
	equal(t, "routes", slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(routes)))
}

func TestOpenAPIReferencesResolve(t *testing.T) {
	doc, text := readDocument(t, shoptest.Shared(t))
	var schemas map[string]any
	if err := json.Unmarshal(doc.Components.Schemas, &schemas); err != nil || len(schemas) == 0 {
		t.Fatalf("no schemas: %v", err)
	}
	for _, ref := range regexp.MustCompile(`"\$ref":"([^"]*)"`).FindAllStringSubmatch(text, -1) {
		name := strings.TrimPrefix(ref[1], "#/components/schemas/")
		if schemas[name] == nil || !regexp.MustCompile(`^[\w.-]+$`).MatchString(name) {
			t.Errorf("%s leads nowhere", ref[1])
		}
	}
}
