package notifications_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

func TestEveryTransitionIsSentWithTheOrderAsItWas(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("2.50", "9"), shop.Customer("5")
	h := register(t, shop, updates, shoptest.Statuses())
	release := shop.Hold(ordersTap) // so that the orders have ended before anything is sent
	bought := ada.Buy(sku, "2", `"reference": "for Bo"`).Is(201)
	refused := ada.Buy(sku, "1").Is(201).Text("id")
	ada.Until("orders/"+refused, `{"settled": true}`)
	release()

	heard := h.all(shop)
	equal(t, "the purchase", story(heard, bought.Text("id")), purchase)
	equal(t, "the refusal", story(heard, refused), []string{"1 submitted", "2 stock_reserved", "3 failed", "5 failed"})
	for _, w := range heard {
		w.Is(200, fmt.Sprintf(`{"type": "order.updated", "data": {"customer_id": %q, "settled": %t}}`, ada.ID, w.Text("data.version") >= "4"))
		if w.Text("data.status") == "completed" {
			equal(t, "the completed order", data(t, w), object(t, bought.Body))
		}
	}
}

func TestAReturnIsSent(t *testing.T) {
	shop := shoptest.Shared(t)
	order := shop.Customer("5").Buy(shop.Product("2.50", "2"), "2").Is(201).Text("id")
	h := register(t, shop, updates, shoptest.Statuses())
	shop.Admin.Post("admin/orders/"+order+"/returns", `{"restock": true}`).Is(201)
	h.signed(1)[0].Is(200, `{"data": {"version": 5, "status": "completed", "returned": "5.00"}}`)
}

func TestAnEndpointHearsOfNoOlderHistory(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "9"), shop.Customer("9")
	release := shop.Hold(ordersTap)
	ada.Buy(sku, "1").Is(201)
	h := register(t, shop, updates, shoptest.Statuses())
	later := ada.Buy(sku, "1").Is(201).Text("id")
	release()
	heard := h.all(shop)
	equal(t, "the later order", story(heard, later), purchase)
	equal(t, "messages", len(heard), len(purchase))
}

func TestAWarehouseCanDispatchInReplyToAShipmentRequest(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "1", shoptest.Manual), shop.Customer("9")
	listed, dispatched := make(chan shoptest.Reply, 1), make(chan shoptest.Reply, 1)
	orders := register(t, shop, updates, shoptest.Statuses())
	h := register(t, shop, shipments, func(_ http.ResponseWriter, r *http.Request, _ int) {
		listed <- shop.Admin.Get("admin/shipments?status=pending")
		dispatched <- shop.Admin.Post("admin/shipments/"+strings.Split(r.Header.Get("Webhook-Id"), "_")[1]+"/dispatch", `{"tracking_number": "TN-1"}`)
	})
	release := shop.Hold("orders-to-shipping")
	order := ada.Place(sku, "1", `"ship_to": {"street": "1 Elm St"}`, `"reference": "gift"`)
	orders.Await(3)
	equal(t, "deliveries before shipping has the shipment", shop.Admin.Get(h.path+"/deliveries").Each("id"), nil)
	release()

	w := h.signed(1)[0]
	w.Is(200, `{"type": "shipment.requested", "data": {"version": 3, "status": "pending", "ship_to": {"street": "1 Elm St"}, "reference": "gift"}}`)
	pending := <-listed
	equal(t, "the shipment", any(data(t, w)), object(t, pending.Body)["items"].([]any)[slices.Index(pending.Each("order_id"), order)])
	(<-dispatched).Is(200)
	ada.Until("orders/"+order, `{"status": "completed"}`)
}

func TestReplicasShareTheWorkAndSendEachMessageOnce(t *testing.T) {
	shop := shoptest.Shared(t)
	replicas := []*shoptest.Shop{shop, shop.Replica()}
	sku, ada := shop.Product("1", "40"), shop.Customer("40")
	h := register(t, shop, updates, shoptest.Statuses())
	bought := shoptest.Race(40, func(i int) shoptest.Reply { return replicas[i%2].Admin.As(ada.ID).Buy(sku, "1") })
	heard := h.all(shop)
	for _, order := range bought {
		equal(t, "an order", story(heard, order.Is(201).Text("id")), purchase)
	}
}

func TestCheckoutGoesOnWhileNotificationsIsDownAndNothingIsLost(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "1"), shop.Customer("1")
	h := register(t, shop, updates, shoptest.Statuses())
	up := shop.Down("notifications")
	bought, health, list := ada.Buy(sku, "1"), shop.Public.Get("/health"), shop.Admin.Get("admin/webhooks")
	up()
	health.Is(503, `{"checks": {"notifications": "unreachable", "orders": "ok"}}`)
	list.Refused(503, "unavailable")
	equal(t, "the order", story(h.all(shop), bought.Is(201, `{"status": "completed"}`).Text("id")), purchase)
}
