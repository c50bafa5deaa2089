package api_test

import (
	"fmt"

	"example.com/till/internal/shoptest"
)

// everyRoute calls each route at least once. The first call to one becomes its example.
func (r *tour) everyRoute() {
	r.catalog()
	ada := r.customers()
	hook := r.call(r.Admin, 201, "POST admin/webhooks", r.webhook()).Text("id")
	order := r.instantOrder(ada)
	r.manualOrders(ada)
	r.afterSale(ada, order)
	r.deliveries(r.Admin, "admin/webhooks", hook)
	r.accounts()
	r.inspection(order)
	r.operations(ada)
}

func (r *tour) catalog() {
	r.call(r.Admin, 201, "PUT admin/products/GEM", `{"name": "Gem", "price": "2.50", "buyback_price": "2.00", "attributes": {"colour": "green"}}`)
	r.call(r.Admin, 201, "PUT admin/products/MUG", `{"name": "Mug", "price": 9, "fulfilment": "manual", "track_stock": false, "max_per_customer": 9}`)
	r.call(r.Admin, 201, "POST admin/products/GEM/receipts", `{"quantity": "100"}`, "Idempotency-Key", "delivery-17")
	r.call(r.Admin, 201, "POST admin/products/GEM/write-offs", `{"quantity": "2"}`, "Idempotency-Key", "stocktake-3")
	r.get(r.Public, "products?q=gem", "products/GEM", "products/GEM/stock", "products/GEM/history", "products/MUG/stock", "products/MUG/history")
	r.get(r.Admin, "admin/products", "admin/products/GEM")
}

func (r *tour) customers() (ada shoptest.Customer) {
	r.call(r.Admin, 201, "PUT admin/customers/ada", `{"name": "Ada"}`)
	r.call(r.Admin, 201, "POST admin/customers/ada/deposits", `{"amount": "200.00", "source": "card", "reference": "Top-up"}`, "Idempotency-Key", "payment-81")
	r.call(r.Admin, 201, "POST admin/customers/ada/withdrawals", `{"amount": "10.00"}`, "Idempotency-Key", "payout-5")
	old := r.call(r.Admin, 201, "POST admin/customers/ada/keys", `{"name": "phone", "rate_limit": 20}`).Text("id")
	warehouse := r.call(r.Admin, 201, "POST admin/keys", `{"name": "warehouse", "scopes": ["fulfilment"]}`)
	r.get(r.Public.WithKey(warehouse.Text("key")), "admin/me")
	r.get(r.Admin, "admin/me", "admin/customers", "admin/customers/ada", "admin/customers/ada/keys", "admin/keys")
	r.call(r.Admin, 204, "DELETE admin/customers/ada/keys/"+old, "")
	r.call(r.Admin, 204, "DELETE admin/keys/"+warehouse.Text("id"), "")
	return shoptest.Customer{Client: r.Admin.As("ada"), ID: "ada"}
}

func (r *tour) instantOrder(ada shoptest.Customer) (id string) {
	body := shoptest.Order("GEM", "6", `"max_total": "15.00"`, `"reference": "cart-1042"`)
	id = r.call(ada.Client, 201, "POST orders", body, "Idempotency-Key", "cart-1042", "Prefer", "wait=30").Text("id")
	r.call(ada.Client, 200, "POST orders", body, "Idempotency-Key", "cart-1042")
	r.call(ada.Client, 422, "POST orders", shoptest.Order("UNICORN", "1"))
	r.get(ada.Client, "orders?status=completed", "orders/"+id, "orders/"+id+"/updates", "orders/"+id+"/invoice", "me/wallet", "me/ledger")
	r.get(r.Admin, "admin/orders?customer_id=ada")
	return id
}

func (r *tour) manualOrders(ada shoptest.Customer) {
	pending := func() string { return r.Pending(ada, "MUG", "1", `"ship_to": {"street": "1 Elm St"}`) }
	sent := pending()
	r.get(r.Admin, "admin/shipments?status=pending", "admin/stats")
	r.call(r.Admin, 200, "POST admin/shipments/"+sent+"/dispatch", `{"tracking_number": "RR123456785GB"}`)
	r.get(ada.Client, "shipments/track/RR123456785GB")
	r.call(r.Admin, 200, "POST admin/shipments/"+pending()+"/fail", `{"reason": "The last one is chipped"}`)
	r.call(ada.Client, 202, "POST orders/"+pending()+"/cancel", "")

	overtaken := pending()
	release := r.Hold("orders-to-shipping")
	r.call(r.Admin, 200, "POST admin/orders/"+overtaken+"/fail", `{"reason": "Suspected fraud"}`)
	dispatch(r.Shop, overtaken).Is(200)
	release()
	r.UntilEvent("orders", "order-"+overtaken, "DispatchedAfterFailure")
	r.get(r.Admin, "admin/audit", "admin/orders", "admin/shipments")
	r.call(r.Admin, 200, "POST admin/orders/"+overtaken+"/acknowledge", "")
}

func (r *tour) afterSale(ada shoptest.Customer, order string) {
	r.call(ada.Client, 201, "POST me/holdings/GEM/consume", `{"quantity": "1"}`, "Idempotency-Key", "spell-9")
	r.call(ada.Client, 201, "POST desk/sell", `{"sku": "GEM", "quantity": "2"}`, "Idempotency-Key", "sale-4")
	r.call(r.Admin, 201, "POST admin/orders/"+order+"/returns", `{"lines": [{"sku": "GEM", "quantity": "1"}], "restock": true}`, "Idempotency-Key", "rma-2")
	deposit := r.Admin.Post("admin/customers/ada/deposits", `{"amount": 20}`).Is(201).Text("id")
	r.call(r.Admin, 201, "POST admin/deposits/"+deposit+"/reverse", `{"reason": "Chargeback"}`)
	r.UntilEvent("invoicing", "invoice-"+order, "CreditNoteIssued")
	r.get(ada.Client, "me/holdings", "me/ledger")
	r.get(r.Admin, "admin/invoices?limit=2", "admin/invoices", "admin/invoices/newest?kind=credit_note", "admin/invoices/newest",
		"admin/journal?limit=2", "admin/journal", "admin/trial-balance")
	r.call(r.Admin, 200, "GET admin/journal", "", "Accept", "text/csv")
}

func (r *tour) webhook() string {
	return fmt.Sprintf(`{"url": "%s/hooks", "events": ["order.updated"]}`, r.receiver.URL)
}

func (r *tour) deliveries(owner shoptest.Client, webhooks, id string) {
	hook := webhooks + "/" + id
	delivery := owner.Until(hook+"/deliveries?limit=1", `{"items": [{"status": "delivered"}]}`).Text("items.0.id")
	r.get(owner, webhooks, hook, hook+"/deliveries?limit=2")
	r.call(owner, 202, "POST "+hook+"/deliveries/"+delivery+"/redeliver", "")
	r.call(owner, 200, "POST "+hook+"/rotate", "")
	r.call(owner, 200, "POST "+hook+"/enable", "")
	r.call(owner, 204, "DELETE "+hook, "")
}

func (r *tour) accounts() {
	const email = "grace@shop.example"
	r.call(r.Public, 202, "POST auth/register", credentials(email, password))
	r.token(email, 1, "verify")
	r.call(r.Public, 202, "POST auth/email/resend", addressee(email))
	r.call(r.Public, 204, "POST auth/email/verify", redemption(r.token(email, 2, "verify"), password))
	r.call(r.Public, 202, "POST auth/password/forgot", addressee(email))
	r.call(r.Public, 204, "POST auth/password/reset", redemption(r.token(email, 3, "reset"), password))
	r.call(r.Public, 200, "POST auth/login", credentials(email, password))

	grace := logIn(r.Shop, email, password)
	key := r.call(grace.Client, 201, "POST me/keys", `{"name": "laptop"}`).Text("id")
	r.get(grace.Client, "me/keys")
	r.call(grace.Client, 204, "DELETE me/keys/"+key, "")
	hook := r.call(grace.Client, 201, "POST me/webhooks", r.webhook()).Text("id")
	grace.Buy("GEM", "1").Is(201)
	r.deliveries(grace.Client, "me/webhooks", hook)
	r.call(grace.Client, 204, "POST auth/password/change", `{"current_password": "`+password+`", "password": "battery staple"}`)
	r.call(logIn(r.Shop, email, "battery staple").Client, 204, "POST auth/logout", "")
	r.call(r.Admin, 204, "DELETE admin/customers/"+grace.ID, "")
}

func (r *tour) inspection(order string) {
	const wallet = "admin/services/wallet/"
	r.get(r.Admin, wallet+"streams?prefix=wallet-", wallet+"streams/wallet-ada?limit=2", wallet+"streams/wallet-ada/state?version=2",
		wallet+"events?limit=2", "admin/orders/"+order+"/timeline", "admin/stats/activity?step=60&limit=2", "/metrics")
	r.get(r.Public, "/health", "/health/live", "/health/ready", "/info")
}

func (r *tour) operations(ada shoptest.Customer) {
	r.call(r.Admin, 200, "POST admin/subscriptions/orders-to-wallet/pause", "")
	r.call(r.Admin, 200, "POST admin/subscriptions/orders-to-wallet/resume", "")
	r.get(r.Admin, "admin/subscriptions", "admin/projections")
	r.call(r.Admin, 202, "POST admin/projections/holdings/rebuild", "")

	r.SQL("invoicing", `ALTER TABLE events ADD CONSTRAINT mistaken CHECK (data->>'total' <> '7.50')`)
	ada.Buy("GEM", "3").Is(201)
	letter := "admin/dead-letters/" + r.Admin.Until("admin/dead-letters", `{"items": [{}]}`).Text("items.0.id")
	r.get(r.Admin, "admin/dead-letters")
	r.call(r.Admin, 409, "POST "+letter+"/discard", "")
	r.SQL("invoicing", `ALTER TABLE events DROP CONSTRAINT mistaken`)
	r.call(r.Admin, 200, "POST "+letter+"/retry", "")
}
