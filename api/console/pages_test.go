package console_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"example.com/till/internal/app"
	"example.com/till/internal/browsertest"
	"example.com/till/internal/shoptest"
)

// A view is a page, with what it says of an empty shop and after some business.
type view struct{ name, address, empty, busy string }

func views(done trade) []view {
	return []view{
		{"overview", "overview", "All is well", "1 order waiting for dispatch"},
		{"orders", "orders", "No orders yet", "1 × " + markup},
		{"order", "orders/" + done.completed, "", "CreditNoteIssued"},
		{"order-failed", "orders/" + done.refunded, "", "Compensation"},
		{"shipments", "shipments", "Nothing waits", "12 Harbour Row"},
		{"customers", "customers", "No customers yet", markup},
		{"customer", "customers/ada", "", "2,485.03"},
		{"customer-markup", "customers/" + url.PathEscape(markup), "", "2,499.00"},
		{"products", "products", "No products yet", "1,199"},
		{"product", "products/GEM-500", "", "rarity"},
		{"invoices", "invoices", "No order has completed", "No. 24"},
		{"returns", "returns", "Nothing has been returned", "-4.99"},
		{"trial-balance", "trial-balance", "No money has moved", "funding:card\n-10,000.00\nWhere credit came from"},
		{"operations", "operations", "orders-to-wallet", "house_totals"},
		{"streams", "streams/wallet", "This log is empty", "PaymentRefunded"},
		{"stream", "streams/wallet/wallet-ada?version=2", "", "State after version 2"},
		{"webhooks", "webhooks", "No webhooks yet", "/hooks"},
		{"webhook", "webhooks/" + done.webhook, "", "delivered"},
	}
}

func visit(page *browsertest.Page, address, text string) {
	page.Go("#/" + address)
	page.See("main", text)
	page.Gone(".loading", "")
	page.Gone("main [role=alert]", "")
}

func TestEveryPageShowsTheShopAndAReadKeyNoButton(t *testing.T) {
	t.Parallel()
	shop := shoptest.Start(t)
	page := open(t, shop)
	for _, v := range views(trade{}) {
		if v.empty != "" {
			visit(page, v.address, v.empty)
		}
	}
	page.Screenshot("empty")

	all := views(doBusiness(t, shop))
	for _, v := range all {
		visit(page, v.address, v.busy)
		page.Screenshot(v.name)
	}

	page.Go("#key=" + scopedKey(shop, "read").Text("key"))
	page.Until(`document.querySelector('.sidebar').textContent.includes('Scopes: read')`)
	page.Resize(390, 800)
	page.Prefer("dark")
	for _, v := range append(all, view{name: "audit", address: "audit", busy: "The books are right"}) {
		visit(page, v.address, v.busy)
		page.Screenshot(v.name + "-phone")
		if button := page.Text("button"); button != "" {
			t.Errorf("%s offers %q to a key that can only read", v.name, button)
		}
		if page.Eval(`document.documentElement.scrollWidth > innerWidth`) != "false" {
			t.Errorf("%s is wider than a phone", v.name)
		}
	}
}

func TestAPhoneShowsEveryFigureAndButtonWithoutScrollingSideways(t *testing.T) {
	t.Parallel()
	shop := shoptest.Start(t)
	doBusiness(t, shop)
	shop.Admin.Post("admin/customers/linus/deposits", `{"amount": 123456789}`).Is(201)
	page := open(t, shop)
	page.Resize(390, 800)
	for address, parts := range map[string]string{
		"overview": ".service", "trial-balance": ".figure strong", "shipments": "td button",
		"operations": "td button", "customers/ada": "td.number", "products": "td.number",
	} {
		visit(page, address, "")
		page.See(parts, "")
		cut := page.Eval(fmt.Sprintf(`[...document.querySelectorAll(%q)]
			.filter(e => e.getBoundingClientRect().right > e.closest('.card').getBoundingClientRect().right)
			.map(e => e.textContent).join()`, parts))
		if cut != "" {
			t.Errorf("%s cuts off %s", address, cut)
		}
	}
}

func TestOnlyAValidAdminKeySignsInAndNoneStaysInTheAddress(t *testing.T) {
	t.Parallel()
	shop := shoptest.Shared(t)
	page := browsertest.Open(t, shop.URL+"/console")
	page.Tolerate(`status of 40[13] .*/api/v1/admin/`)
	for key, why := range map[string]string{"wrong": "unknown", shop.Customer("0").Key: "not an admin key"} {
		page.Fill("[name=key]", key)
		page.Press("\r")
		page.See("[role=alert]", why)
	}
	page.Screenshot("sign-in")

	warehouse := scopedKey(shop, "fulfilment")
	page.Go("#key=" + warehouse.Text("key"))
	page.See("h1", "Shipments")
	if address, menu := page.Eval("location.href"), page.Text(".sidebar nav"); strings.Contains(address, "key") || strings.Contains(menu, "Orders") {
		t.Errorf("the warehouse is at %s, with the menu %q", address, menu)
	}
	page.Go("/console")
	page.See("h1", "Shipments")
	shop.Admin.Delete("admin/keys/" + warehouse.Text("id")).Is(204)
	page.See("[role=alert]", "revoked")

	page.Fill("[name=key]", shoptest.AdminKey)
	page.Press("\r")
	page.Click("a", "Sign out")
	page.See("h1", "Sign in")
	page.Until(`sessionStorage.length === 0`)
}

func TestOrdersAreFoundByKeyboardAndStreamsRewound(t *testing.T) {
	t.Parallel()
	shop := shoptest.Shared(t)
	ada, sku := shop.Customer("10"), shop.Product("3", "1")
	bought := ada.Buy(sku, "1", `"reference": "`+ada.ID+`"`).Is(201).Text("id")
	refused := ada.Buy(sku, "1").Is(201, `{"status": "failed"}`).Text("id")
	page := open(t, shop)
	visit(page, "orders?customer_id="+ada.ID, refused[28:])
	page.Fill("[name=status]", "completed")
	page.Gone("td", refused[28:])
	page.See("td", bought[28:])
	page.Until(`document.activeElement.name === 'status'`)

	page.Click("main", "")
	page.Press("/")
	page.Fill("[name=reference]:focus", bought)
	page.Press("\r")
	page.Click("summary", "WalletDebited")
	page.See("pre", `"balance": "7.00"`)
	page.Click(".payload a", "wallet-")
	page.See(".slider", "Version 2 of 2")
	page.Fill("[name=version]", "1")
	page.See(".card", "State after version 1")
	page.Gone("pre", "7.00")
	page.See("pre", "10.00")
}

func TestTheMapPutsABrokerBetweenTheServices(t *testing.T) {
	t.Parallel()
	page := open(t, shoptest.Shared(t))
	visit(page, "audit", "An audit replays")
	page.Eval(`import('/console/pages/service-map.js').then(({serviceMap}) => document.querySelector('main').append(serviceMap(
		['orders-to-kafka', 'broker-to-orders', 'wallet-to-kafka', 'broker-to-wallet', 'broker-to-invoicing', 'orders-to-notifications']
			.map(name => ({name, kind: 'relay', source: name.split('-')[0], consumer: name.split('-')[2], lag: 7, dead_letters: 0})))))`)
	page.See(".service", "broker")
	page.Until(`[...document.querySelectorAll('.relay text')].map(label => label.textContent).join('') === '7–7––7'`)
	page.Screenshot("map-broker")
}

func TestAHiddenTabAsksForNothingAndAVisibleOneOnlyForWhatIsNew(t *testing.T) {
	t.Parallel()
	page := open(t, shoptest.Shared(t))
	page.See("main", "Needs attention")
	// Each of the overview's two parts waits for the tab instead of polling.
	page.Eval(`(() => {
		Object.defineProperty(document, 'hidden', {value: true, configurable: true})
		window.waiting = 0
		const listen = document.addEventListener
		document.addEventListener = (...args) => { waiting++; listen.apply(document, args) }
	})()`)
	page.Until(`waiting === 2`)
	page.Eval(`(performance.clearResourceTimings(), delete document.hidden, document.dispatchEvent(new Event('visibilitychange')))`)
	page.Until(`performance.getEntriesByType('resource').some(request => /activity.*from=/.test(request.name))`)
}

func TestPagesAreServedUnderAStrictPolicyAndOutsideTheRateLimits(t *testing.T) {
	t.Parallel()
	shop := shoptest.Start(t, func(c *app.Config) { c.RateLimits = "on" })
	for _, path := range []string{"/console", "/docs", "/console/dom.js"} {
		file := shop.Public.Get(path).Is(200)
		if policy := file.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
		if file.Header.Get("Ratelimit-Limit") != "" {
			t.Errorf("%s counts towards a rate limit", path)
		}
		shop.Public.With("If-None-Match", file.Header.Get("ETag")).Get(path).Is(304)
	}
	for _, path := range []string{"/console/pages", "/console/nothing.js", "/console/../console.go"} {
		shop.Public.Get(path).Refused(404, "not_found")
	}
}
