package demo

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"example.com/till/internal/browsertest"
	"example.com/till/internal/shoptest"
)

// photograph also holds the page to a phone's width.
func photograph(page *browsertest.Page, name string) {
	page.Until(`document.getAnimations().length === 0`)
	page.Screenshot(name)
	page.Prefer("dark")
	page.Until(`document.getAnimations().length === 0`)
	page.Screenshot(name + "-dark")
	page.Prefer("light")
	page.Until(`document.getAnimations().length === 0`)
	page.Resize(390, 800)
	page.Until(`document.documentElement.scrollWidth <= 390`)
	page.Screenshot(name + "-phone")
	page.Resize(1280, 800)
}

func TestAVisitorRegistersBuysAndSellsBack(t *testing.T) {
	_, admin := visit(t)
	page := browsertest.Open(t, shared.base)
	page.See(".counter", "1000 g in stock")
	page.Until(`new Set([...document.querySelectorAll('button.tile')].map(e => e.offsetLeft + ' ' + e.offsetTop)).size === 118`)
	photograph(page, "demo-welcome")
	page.Click("button", "Buy for 80.00")
	page.See(".counter", "Register first")
	page.Press("ada@example.com\tcorrect horse\r")
	page.See(".wallet", "10,000.00")

	// By keyboard alone: up from gold to silver, and on to the quantity.
	page.Until(`document.activeElement.value === 'AU'`)
	page.Press(kb.ArrowUp + "\r0.25\r")
	page.See(".holdings li", "0.25 g")
	page.See(".wallet", "9,998.75")

	page.Click("button.tile", "Oganesson")
	page.Fill("[name=quantity]", "1")
	page.Click("button", "Buy for 11,800.00")
	page.See(".orders li", "does not hold the order's total. It cost you nothing.")

	admin.Post("admin/subscriptions/orders-to-wallet/pause", "").Is(200)
	page.Click("button.tile", "Gold")
	page.Fill("[name=quantity]", "2.5")
	page.Click("button", "Buy for 200.00")
	page.See(".orders li", "Waiting for the wallet")
	admin.Post("admin/subscriptions/orders-to-wallet/resume", "").Is(200)
	page.See(".orders li:first-child .reached", "Delivered")
	page.See(".counter", "997.5 g in stock · you hold 2.5 g")
	page.See(".wallet", "9,798.75")
	photograph(page, "demo-shop")

	page.Tolerate(`status of 422 .*/desk/sell`)
	page.Fill("[name=quantity]", "3")
	page.Click("button", "Sell for 192.00")
	page.See(".counter [role=alert]", "holds only 2.5")
	page.Screenshot("demo-refused")
	page.Fill("[name=quantity]", "1.5")
	page.Click("button", "Sell for 96.00")
	page.See(".wallet", "9,894.75")

	admin.Until("products/AU/stock", `{"available": "999"}`)
	page.Go("/")
	page.See(".counter", "999 g in stock · you hold 1 g")
	page.See(".orders li", "2.5 g of Gold")
	page.Click("button", "Log out")
	page.Gone(".orders", "")
	page.Fill("[name=email]", "ada@example.com")
	page.Fill("[name=password]", "correct horse")
	page.Click("button", "Log in")
	page.See(".wallet", "9,894.75")
}

func TestEveryDrillGoesAsItsCardSays(t *testing.T) {
	public, _ := visit(t)
	page := browsertest.Open(t, shared.base+"/drills")
	page.See("form", "Drills need the admin key")
	page.Screenshot("demo-drills-locked")
	page.Go("#key=" + shoptest.AdminKey)
	page.Gone("form", "")

	page.Click("button", "Run all 9")
	for _, d := range drills() {
		card := "#" + d.Name
		page.See(card+" .report > :nth-child(2)", "") // the setting up gets a wait of its own
		page.See(card+" .verdict :not(.busy)", "")
		if page.Text(card+" .verdict .good") == "" {
			t.Error(page.Text(card))
		}
	}
	page.See("#dual-write .violation", "is for an order that was never placed")
	page.See("#flash-sale .check", "990")
	photograph(page, "demo-drills")
	if n := len(public.Get("products?limit=1000").Each("sku")); n != 118 {
		t.Errorf("the drills have left %d products on sale, want 118", n)
	}
	page.Click("#late-payment a", "See this order in the console")
	page.Until(`location.pathname === '/console'`)
	page.See("main", "PaymentRefunded")
}
