package console_test

import (
	"fmt"
	"testing"

	"example.com/till/internal/shoptest"
)

func balance(amount string) string { return fmt.Sprintf(`{"balance": %q}`, amount) }

func TestMoneyMovesOnlyOnceConfirmedAndOnceEvenIfTheAnswerIsLost(t *testing.T) {
	t.Parallel()
	shop := shoptest.Shared(t)
	page, ada := open(t, shop), shop.Customer("0")
	visit(page, "customers/"+ada.ID, "Nothing held")
	act(page, "main", "Deposit", "amount", "50")
	page.See("dialog", "Deposit 50 CREDIT to the wallet of "+ada.ID)
	page.Screenshot("dialog")
	ada.Get("me/wallet").Is(200, balance("0.00"))

	page.Eval(`(real => window.fetch = (url, request) => real(url, request).then(answer => {
		if (request.method !== 'POST') return answer
		window.fetch = real
		throw new TypeError('lost')
	}))(fetch)`)
	page.Click("dialog .primary", "Deposit")
	page.See("dialog", "may have gone through")
	ada.Get("me/wallet").Is(200, balance("50.00"))
	confirm(page, "may have gone through")
	page.See(".figure", "50.00")
	ada.Get("me/wallet").Is(200, balance("50.00"))

	page.Tolerate(`status of 422 .*/withdrawals`)
	act(page, "main", "Withdraw", "amount", "0.001")
	page.Click("dialog .primary", "Withdraw")
	page.See("dialog [name=amount][aria-invalid]", "")
	page.Fill("dialog [name=amount]", "20")
	page.Click("dialog .primary", "Review")
	confirm(page, "Withdraw 20 CREDIT")
	page.See("td", "-20.00")
	act(page, "td", "Reverse")
	page.See(".toast", "30.00 taken, 20.00 lost")

	page.Eval(`[HTMLAnchorElement.prototype.click = () => {}, URL.createObjectURL = file => (file.text().then(text => window.saved = text), '')]`)
	page.Click("a", "Download ledger")
	page.Until(`/^id,kind,amount.*\n.*,deposit,50.00,/.test(window.saved)`)
}

func TestOrdersAreDispatchedReturnedCancelledAndFailed(t *testing.T) {
	t.Parallel()
	shop := shoptest.Shared(t)
	page, ada, sku := open(t, shop), shop.Customer("100"), shop.Product("10", "9", shoptest.Manual)
	sent, lost, cancelled, forced := shop.Pending(ada, sku, "3"), shop.Pending(ada, sku, "1"), shop.Pending(ada, sku, "1"), shop.Pending(ada, sku, "1")
	page.Go("#/shipments")
	actOnRow(page, sent[28:], "Dispatch", "tracking_number", "T-"+sent)
	page.Gone("dialog", "")
	page.Gone("td", sent[28:])
	actOnRow(page, lost[28:], "Cannot send", "reason", "broken")
	ada.Until("orders/"+lost, `{"failure": {"code": "shipment_failed"}}`)

	visit(page, "orders/"+cancelled, cancelled)
	act(page, "main", "Cancel order")
	page.See(".notice", "The order was cancelled")
	visit(page, "orders/"+forced, forced)
	act(page, "main", "Force to fail", "reason", markup)
	page.See(".notice", markup)

	visit(page, "orders/"+sent, "T-"+sent)
	act(page, "main", "Return goods", "line0", "1")
	confirm(page, "for 1 × "+sku)
	page.See(".toast", "Refunded 10.00")
	act(page, "main", "Return goods")
	confirm(page, "all that is left")
	page.Gone("button", "Return goods")
	ada.Until("me/wallet", balance("100.00"))
}

func TestProductsAndCustomersAreMadeButNeverOverwritten(t *testing.T) {
	t.Parallel()
	const attributes = `{"serial":12345678901234567891}`
	shop := shoptest.Shared(t)
	page, taken := open(t, shop), shop.Product("1", "0")
	page.Tolerate(`status of 404 .*/admin/(products|customers)/`)
	sku := taken + "-2"
	page.Go("#/products")
	act(page, "main", "New product", "sku", taken, "name", "Lamp", "price", "7.5", "attributes", attributes)
	page.See("dialog", "That id is taken")
	page.Screenshot("new-product")
	page.Fill("dialog [name=sku]", sku)
	page.Click("dialog .primary", "Create")
	act(page, "main", "Receive stock", "quantity", "8")
	confirm(page, "Add 8 × Lamp")
	act(page, "main", "Write off", "quantity", "3")
	confirm(page, "Remove 3 × Lamp")
	act(page, "main", "Edit", "price", "9")
	page.See("td", "9.00")
	shop.Public.Get("products/"+sku).Is(200, `{"name": "Lamp", "price": "9.00", "fulfilment": "instant", "attributes": `+attributes+`}`)
	shop.Public.Get("products/"+sku+"/stock").Is(200, `{"available": "5"}`)

	page.Go("#/customers")
	act(page, "main", "New customer", "id", sku, "name", "Noor")
	page.See("h1", "Noor")
}

// It runs alone, or its webhook would hear the orders of other tests.
func TestWebhooksAreRegisteredAndDeliveriesSentAgain(t *testing.T) {
	shop := shoptest.Shared(t)
	page, receiver := open(t, shop), shoptest.Receive(t, shoptest.Statuses())
	page.Go("#/webhooks")
	act(page, "main", "New webhook", "url", receiver.URL)
	page.See("dialog", "Signing secret")
	secret := page.Eval(`document.querySelector('[name=secret]').value`)
	page.Click("button", "Done")
	shop.Customer("1").Buy(shop.Product("1", "1"), "1").Is(201)
	if err := receiver.Await(4)[0].Verify(secret); err != nil {
		t.Errorf("the secret that was shown does not sign: %v", err)
	}
	page.Click("a", receiver.URL)
	act(page, "td", "Send again")
	receiver.Await(5)
	page.Tolerate(`status of 404 .*/admin/webhooks/`) // a poll may cross the deletion
	act(page, "main", "Delete")
	page.See("main", "No webhooks yet")
}

func TestAnOperatorFindsAndMendsWhatIsWrong(t *testing.T) {
	t.Parallel()
	shop := shoptest.Start(t)
	page, ada, sku := open(t, shop), shop.Customer("99"), shop.Product("1", "99")
	page.Go("#/operations")
	actOnRow(page, "orders-to-shipping", "Pause")
	page.See(".badge", "paused")
	shop.SQL("wallet", `ALTER TABLE events ADD CONSTRAINT unlucky CHECK (type <> 'PaymentProcessed' OR data->>'amount' <> '13.00')`)
	held, parked := ada.Place(sku, "1"), ada.Place(sku, "13")
	shop.Admin.Until("admin/dead-letters", `{"items": [{}]}`)
	page.Go("#/overview")
	page.See(".attention", "orders-to-shipping is paused")
	page.See(".map", "1 parked")
	page.Screenshot("overview-trouble")
	page.Click(".attention a", "1 dead letter in orders-to-wallet")
	page.See("td", "unlucky")
	page.Screenshot("operations-trouble")

	shop.SQL("wallet", `ALTER TABLE events DROP CONSTRAINT unlucky`)
	act(page, "td", "Retry")
	page.Gone("dialog", "")
	act(page, "td", "Resume")
	ada.Until("orders/"+held, `{"status": "completed"}`)
	ada.Until("orders/"+parked, `{"status": "completed"}`)

	ada.Get("me/wallet").Is(200, balance("85.00"))
	shop.SQL("wallet", `UPDATE ledger_balances SET balance = 0`)
	page.Go("#/audit")
	page.Click("button", "Run the audit")
	page.See("td", "ledger_balances")
	page.Screenshot("audit")
	page.Go("#/operations")
	actOnRow(page, "ledger_balances", "Rebuild")
	ada.Until("me/wallet", balance("85.00"))
	causeIncident(shop, ada)
	page.Go("#/audit")
	page.Click("button", "Run the audit")
	act(page, "td", "Acknowledge")
	page.See(".notice", "The books are right")

	page.Tolerate(`status of 503`)
	up := shop.Down("orders")
	page.Go("#/overview")
	page.See(".attention", "Unreachable: orders\n")
	page.See("[role=alert]", "Trying again")
	page.Screenshot("overview-outage")
	up()
	page.See(".figure", "Completed\n2\n")
}

// causeIncident lets a dispatch overtake a forced failure.
func causeIncident(shop *shoptest.Shop, customer shoptest.Customer) {
	id := shop.Pending(customer, shop.Product("1", "1", shoptest.Manual), "1")
	release := shop.Hold("orders-to-shipping")
	shop.Admin.Post("admin/orders/"+id+"/fail", `{"reason": "fraud"}`).Is(200)
	shop.Admin.Post("admin/shipments/"+id+"/dispatch", `{"tracking_number": "T"}`).Is(200)
	release()
	shop.UntilEvent("orders", "order-"+id, "DispatchedAfterFailure")
}
