package stored_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

const (
	buyer   = "ada-é" // stream names must escape the hyphen
	account = "admin/customers/ada-%C3%A9"
	admin   = shoptest.AdminKey
)

func (w *writer) setUp() {
	w.Admin.Put("admin/products/gold", `{"name": "Gold", "price": "8.1234", "step": "0.5", "buyback_price": 7}`).Is(201)
	w.Admin.Put("admin/products/mug", `{"name": "Mug", "price": 3, "fulfilment": "manual", "max_per_customer": 9}`).Is(201)
	w.Admin.Put("admin/products/song", `{"name": "Song", "price": 13, "track_stock": false, "attributes": {"key": "D"}}`).Is(201)
	w.once(admin, "admin/products/gold/receipts", `{"quantity": 100}`)
	w.once(admin, "admin/products/gold/write-offs", `{"quantity": "0.5"}`)
	w.Admin.Post("admin/products/mug/receipts", `{"quantity": 20}`).Is(201)

	w.Admin.Put(account, `{"name": "Ada"}`).Is(201)
	w.key = w.Admin.Post(account+"/keys", `{"name": "phone"}`).Is(201).Text("key")
	w.ada = w.Public.WithKey(w.key)
	w.once(admin, account+"/deposits", `{"amount": 200, "reference": "first"}`)
	w.once(admin, account+"/withdrawals", `{"amount": "1.50"}`)
	for range 98 { // a snapshot is due every 100 events
		w.Admin.Post(account+"/deposits", `{"amount": 1}`).Is(201)
	}
	w.reads(w.Admin.Post("admin/keys", `{"name": "books", "scopes": ["read"]}`).Is(201).Text("key"), account)
}

// otherCustomers are one who has registered, and one who was erased after a chargeback.
func (w *writer) otherCustomers() {
	const credentials = `{"email": "grace@shop.example", "password": "only ever used in tests"}`
	w.Public.Post("auth/register", credentials).Is(202)
	login := exchange{Method: "POST", Path: "auth/login", Body: credentials}
	grace := login.send(w.Public).Is(200).Text("customer_id")
	login.Answer = jsontext.Value(fmt.Sprintf(`{"customer_id": %q}`, grace))
	w.Exchanges = append(w.Exchanges, login)
	w.Admin.As(grace).Until("me/wallet", `{"balance": "5.00"}`)

	gone := w.Customer("0")
	path := "admin/customers/" + gone.ID
	deposit := w.Admin.Post(path+"/deposits", `{"amount": 10}`).Is(201).Text("id")
	w.Admin.Post(path+"/withdrawals", `{"amount": 4}`).Is(201)
	w.Admin.Post("admin/deposits/"+deposit+"/reverse", "").Is(201)
	w.Admin.Delete(path).Is(204)
}

func importDeposit(t *testing.T, site *tilltest.Site) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "deposits.csv")
	check(t, os.WriteFile(file, []byte("customer,amount,reference\n"+buyer+",7.00,March 01\n"), 0o600))
	site.Till("import", "deposits", file).Exits(0)
}

func (w *writer) trade() {
	bill := w.Hold("orders-to-invoicing") // so that the credit note is deferred
	id := w.once(w.key, "orders", shoptest.Order("gold", "6.5", `"reference": "gift"`, `"max_total": 60`))
	w.once(admin, "admin/orders/"+id+"/returns", shoptest.Order("gold", "1", `"restock": true`, `"reason": "dull"`))
	w.UntilEvent("invoicing", "invoice-"+id, "CreditDeferred")
	bill()
	w.once(w.key, "desk/sell", `{"sku": "gold", "quantity": "1.5"}`)
	w.once(w.key, "me/holdings/gold/consume", `{"quantity": 1}`)
	w.reads(w.key, "orders/"+id+"/invoice")
}

func (w *writer) failures() {
	w.ada.Buy("gold", "500").Is(201, `{"failure": {"code": "out_of_stock"}}`)
	w.ada.Buy("song", "500").Is(201, `{"failure": {"code": "insufficient_funds"}}`)
	w.Admin.Post("admin/shipments/"+w.parcel()+"/fail", `{"reason": "broken"}`).Is(200)
	w.cancel(w.parcel())
}

// lateAnswers has stock reserved, and a payment taken, for orders that have failed.
func (w *writer) lateAnswers() {
	for _, late := range []struct{ relay, status string }{{"orders-to-inventory", "submitted"}, {"orders-to-wallet", "stock_reserved"}} {
		release := w.Hold(late.relay)
		id := w.reach(late.status, w.ada.Place("gold", "1"))
		w.cancel(id)
		release()
		w.ada.Until("orders/"+id, `{"settled": true}`)
	}
}

func (w *writer) incident() {
	id := w.parcel()
	release := w.Hold("shipping-to-orders")
	w.Admin.Post("admin/shipments/"+id+"/dispatch", `{"tracking_number": "T1"}`).Is(200)
	w.Admin.Post("admin/orders/"+id+"/fail", `{"reason": "fraud"}`).Is(200)
	release()
	w.UntilEvent("orders", "order-"+id, "DispatchedAfterFailure")
	w.Admin.Post("admin/orders/"+id+"/acknowledge", "").Is(200)
}

// deadLetter completes an order whose invoice is parked.
func (w *writer) deadLetter() {
	w.SQL("invoicing", `ALTER TABLE events ADD CONSTRAINT unlucky CHECK (data->>'total' <> '13.00')`)
	w.Uninvoiced = w.once(w.key, "orders", shoptest.Order("song", "1"))
	w.Admin.Until("admin/dead-letters", `{"items": [{}]}`)
	w.SQL("invoicing", `ALTER TABLE events DROP CONSTRAINT unlucky`)
}

// openOrders pauses the relays from the saga's end backwards, and leaves an order before each.
// The last one's webhook gets no answer.
func (w *writer) openOrders(silent *shoptest.Receiver) {
	w.Open = map[string]string{"shipping": w.parcel(), "cancelling": w.parcel()}
	w.pause("orders-to-shipping")
	w.cancel(w.Open["cancelling"])
	w.pause("orders-to-wallet")
	w.Open["stock_reserved"] = w.ada.Place("gold", "2")
	w.reach("stock_reserved", w.Open["stock_reserved"])
	w.pause("orders-to-inventory")
	w.WebhookSecret = w.Admin.Post("admin/webhooks", fmt.Sprintf(`{"url": %q}`, silent.URL)).Is(201).Text("secret")
	w.Open["submitted"] = w.ada.Place("gold", "3")
	silent.Await(1)
	for _, status := range []string{"submitted", "stock_reserved", "shipping", "cancelling"} {
		w.reads(w.key, "orders/"+w.reach(status, w.Open[status]))
	}
}

func (w *writer) parcel() (id string) {
	return w.Pending(shoptest.Customer{Client: w.ada}, "mug", "1", `"ship_to": {"city": "Oslo"}`)
}

func (w *writer) cancel(id string) { w.ada.Post("orders/"+id+"/cancel", "").Is(202) }

func (w *writer) reach(status, id string) string {
	return w.ada.Until("orders/"+id, fmt.Sprintf(`{"status": %q}`, status)).Text("id")
}

func (w *writer) pause(relay string) {
	w.Admin.Post("admin/subscriptions/"+relay+"/pause", "").Is(200)
	w.Paused = append(w.Paused, relay)
}
