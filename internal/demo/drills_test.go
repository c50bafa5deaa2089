package demo

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/till/aggregates/product"
	"example.com/till/internal/shoptest"
)

const passed = `{"kind":"verdict","passed":true}`

func TestADrillNeedsAnUnlimitedAdminKey(t *testing.T) {
	public, admin := visit(t)
	admin.Put("admin/customers/curious", `{"name": "Curious"}`)
	customer := admin.Post("admin/customers/curious/keys", `{"name": "own"}`).Is(201).Text("key")
	reader := admin.Post("admin/keys", `{"name": "reader", "scopes": ["read"]}`).Is(201).Text("key")

	public.Post("/demo/drills/normal-order", "").Is(401, `{"code": "unauthorized"}`)
	public.WithKey(customer).Post("/demo/drills/normal-order", "").Is(403, `{"code": "forbidden"}`)
	public.WithKey(reader).Post("/demo/drills/normal-order", "").Is(403, `{"code": "forbidden"}`)
	admin.Post("/demo/drills/fire", "").Is(404, `{"code": "not_found"}`)
}

func TestADrillRunsAloneAndCleansUpThoughItsCallerLeaves(t *testing.T) {
	_, admin := visit(t)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, shared.base+"/demo/drills/late-payment", nil)
	request.Header.Set("X-Api-Key", shoptest.AdminKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	admin.Post("/demo/drills/normal-order", "").Is(409, `{"code": "drill_running"}`)
	leave()

	var next shoptest.Reply
	shoptest.Eventually(t, func() error {
		next = admin.Post("/demo/drills/failed-commit", "")
		return next.Check(200)
	})
	if !strings.Contains(next.Body, passed) { // it would not start beside a paused relay
		t.Errorf("the next drill did not pass:\n%s", next.Body)
	}
	admin.Get("admin/orders?settled=false").Is(200, `{"items": []}`)
}

func TestADrillLeavesAnOperatorsPauseAlone(t *testing.T) {
	_, admin := visit(t)
	admin.Post("admin/subscriptions/orders-to-inventory/pause", "").Is(200)
	defer admin.Post("admin/subscriptions/orders-to-inventory/resume", "")
	if report := admin.Post("/demo/drills/relay-paused", "").Is(200).Body; strings.Contains(report, passed) || !strings.Contains(report, "resume it in the console") {
		t.Errorf("got %s, want a failure that names the pause", report)
	}
	if !slices.Contains(admin.Get("admin/subscriptions").Each("paused"), "true") {
		t.Error("the drill has resumed the relay")
	}
}

func TestAWrongOutcomeFailsADrill(t *testing.T) {
	visit(t)
	var found []finding
	verdict := shared.perform(t.Context(), drill{script: func(r *run) {
		r.setUp(product.Instant, 1)
		r.expect("Orders completed", 2, having("completed", r.buy(2), r.settled))
	}}, func(f finding) { found = append(found, f) })
	if verdict.Passed || !slices.ContainsFunc(found, func(f finding) bool { return f.Expected == "2" && f.Found == "1" && !f.Passed }) {
		t.Errorf("got %+v after %+v, want a failure that shows 1 of 2", verdict, found)
	}
}

func TestADrillThatBreaksOffHealsEveryFault(t *testing.T) {
	public, admin := visit(t)
	var doomed request
	verdict := shared.perform(t.Context(), drill{script: func(r *run) {
		doomed = r.purchase(r.name)
		r.setUp(product.Instant, 1)
		r.failCommit(doomed.key)
		r.pause("orders-to-wallet")
		r.cutOff("inventory")
		r.abort(errors.New("broken off"))
	}}, func(finding) {})
	if verdict.Passed {
		t.Error("the drill passed")
	}
	public.Until("products/AU/stock", `{"reserved": "0"}`)
	public.Get("products/" + doomed.customer).Is(404)
	admin.As(doomed.customer).Once(doomed.key).Waiting().Post("orders", `{"lines": [{"sku": "FE", "quantity": 1}]}`).Is(201, `{"status": "completed"}`)
}
