package console_test

import (
	"encoding/json"
	"strconv"
	"testing"

	"example.com/till/api"
	"example.com/till/internal/browsertest"
	"example.com/till/internal/shoptest"
)

func TestTheReferenceShowsEveryRouteWithItsExampleAndSendsOne(t *testing.T) {
	t.Parallel()
	shop := shoptest.Shared(t)
	page := browsertest.Open(t, shop.URL+"/docs")
	page.See(".routes", "Place an order")
	page.Screenshot("docs")
	var shown map[string]string
	if err := json.Unmarshal([]byte(page.Eval(`(async () => {
		const shown = {}
		for (const link of document.querySelectorAll('.routes a')) {
			await new Promise(changed => { addEventListener('hashchange', changed, {once: true}); location.hash = link.hash })
			shown[link.children[0].textContent + ' ' + link.children[1].textContent] = document.querySelector('main h3').textContent.slice(0, 3)
		}
		return JSON.stringify(shown)
	})()`)), &shown); err != nil || len(shown) != len(api.Examples()) {
		t.Errorf("%d routes are shown, of %d: %v", len(shown), len(api.Examples()), err)
	}
	for route, status := range shown {
		if want := strconv.Itoa(api.Examples()[route].Status); status != want {
			t.Errorf("%s shows an answer of %s, not its example's %s", route, status, want)
		}
	}

	page.Go("#/")
	page.Fill("[type=search]", "put /products")
	page.Gone(".routes", "Place an order")
	page.Click(".routes a", "/api/v1/admin/products/{sku}")
	page.Fill("[name=key]", shoptest.AdminKey)
	page.Fill("[name=url]", "/api/v1/admin/products/"+shop.Product("1", "0"))
	act(page, "main", "Send PUT")
	page.See("[role=status]", `"name": "Gem"`)
	page.Screenshot("docs-route")
}
