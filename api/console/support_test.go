package console_test

import (
	"fmt"
	"net/url"
	"os"
	"testing"

	"example.com/till/internal/browsertest"
	"example.com/till/internal/shoptest"
)

func TestMain(m *testing.M) { os.Exit(shoptest.Main(m)) }

// markup would load a file that is not there, and so log an error, if it were ever taken for HTML.
const markup = `<img src=x> & "é"/#?`

func open(t *testing.T, shop *shoptest.Shop) *browsertest.Page {
	t.Helper()
	page := browsertest.Open(t, shop.URL+"/console#key="+shoptest.AdminKey)
	page.See(".sidebar", "Sign out")
	return page
}

func scopedKey(shop *shoptest.Shop, scope string) shoptest.Reply {
	return shop.Admin.Post("admin/keys", fmt.Sprintf(`{"name": "x", "scopes": [%q]}`, scope)).Is(201)
}

// act opens an action's dialog, fills in pairs of a field's name and its value, and submits it.
func act(page *browsertest.Page, within, button string, fields ...string) {
	page.Click(within+" button", button)
	submit(page, fields)
}

// actOnRow is act for the row whose first cell has the text. It finds and clicks in one step, as a poll may redraw the table.
func actOnRow(page *browsertest.Page, text, button string, fields ...string) {
	page.Until(fmt.Sprintf(`!document.querySelector(':modal') && [...document.querySelectorAll('td button')]
		.some(b => b.closest('tr').cells[0].innerText.includes(%q) && b.innerText === %q && !b.click())`, text, button))
	submit(page, fields)
}

func submit(page *browsertest.Page, fields []string) {
	for i := 0; i < len(fields); i += 2 {
		page.Fill("dialog [name="+fields[i]+"]", fields[i+1])
	}
	page.Click("dialog .primary", "")
}

// confirm passes the second step of an action that moves money or stock.
func confirm(page *browsertest.Page, question string) {
	page.See("dialog", question)
	page.Click("dialog .primary", "")
	page.Gone("dialog", "")
}

// A trade is what a shop has to show after some business.
type trade struct{ completed, refunded, webhook string }

func stock(shop *shoptest.Shop) {
	for sku, terms := range map[string]string{
		"GEM-500":              `"name": "Pouch of 500 gems", "price": "4.99", "buyback_price": "3.5", "attributes": {"rarity": "common"}`,
		"PASS":                 `"name": "Season pass", "price": "24", "max_per_customer": 1`,
		"HOODIE":               `"name": "Guild hoodie", "price": "49.5", "fulfilment": "manual"`,
		url.PathEscape(markup): fmt.Sprintf(`"name": %q, "price": 1`, markup),
	} {
		shop.Admin.Put("admin/products/"+sku, "{"+terms+"}").Is(201)
		shop.Admin.Post("admin/products/"+sku+"/receipts", `{"quantity": 1200}`).Is(201)
	}
	for id, name := range map[string]string{"ada": "Ada", "grace": "Grace", "linus": "Linus", markup: markup} {
		shop.Admin.Put("admin/customers/"+url.PathEscape(id), fmt.Sprintf(`{"name": %q}`, name)).Is(201)
		shop.Admin.Post("admin/customers/"+url.PathEscape(id)+"/deposits", `{"amount": 2500, "source": "card", "reference": "Top-up"}`).Is(201)
	}
}

func doBusiness(t *testing.T, shop *shoptest.Shop) (done trade) {
	const address = `"ship_to": {"street": "12 Harbour Row", "city": "Bristol"}`
	stock(shop)
	done.webhook = shop.Admin.Post("admin/webhooks", fmt.Sprintf(`{"url": "%s/hooks"}`, shoptest.Receive(t, shoptest.Statuses()).URL)).Is(201).Text("id")
	ada, grace := shop.Admin.As("ada"), shop.Admin.As("grace")
	for i := range 24 {
		shop.Admin.As([]string{"grace", "linus"}[i%2]).Buy([]string{"GEM-500", "GEM-500", "GEM-500", "GEM-500", "PASS"}[i%5], "1").Is(201)
	}
	shop.Admin.As(markup).Buy(markup, "1", fmt.Sprintf(`"reference": %q`, markup)).Is(201)
	done.completed = ada.Buy("GEM-500", "4", `"reference": "cart-1042"`).Is(201).Text("id")
	shop.Admin.Post("admin/orders/"+done.completed+"/returns", `{"restock": true, "lines": [{"sku": "GEM-500", "quantity": 1}]}`).Is(201)
	shop.Pending(shoptest.Customer{Client: grace}, "HOODIE", "1", address)
	done.refunded = shop.Pending(shoptest.Customer{Client: ada}, "HOODIE", "2", address)
	shop.Admin.Post("admin/shipments/"+done.refunded+"/fail", `{"reason": "Water damage"}`).Is(200)
	ada.Until("orders/"+done.refunded, `{"settled": true}`)
	return done
}
