package broker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/till/eventstore"
	"example.com/till/internal/broker"
	"example.com/till/internal/shoptest"
)

type guarantee struct {
	name  string
	check func(*testing.T, venue, *shoptest.Shop)
}

var ofEveryTransport = []guarantee{
	{"OrdersCompleteFailAndGoBack", ordersEnd},
	{"APauseHoldsEvents", pauseHolds},
	{"AFailingEventIsParkedAndCannotBeDiscarded", failingEvent},
	{"ADatabaseOutageIsNoDeadLetter", databaseOutage},
}

var ofEveryBroker = []guarantee{
	{"NoPersonalDetailReachesTheBroker", nothingPersonal},
	{"OrdersAreAcceptedWhileTheBrokerIsDown", brokerOutage},
	{"AnUnreadableMessageIsParkedAndCanBeDiscarded", unreadableMessage}, // last: a killed broker may deliver it again
}

func TestPostgres(t *testing.T) { keepsThePromise(t, onPostgres) }
func TestRabbitMQ(t *testing.T) { keepsThePromise(t, onRabbitMQ) }
func TestKafka(t *testing.T)    { keepsThePromise(t, onKafka) }

// keepsThePromise checks the guarantees in turn, on one shop and one broker, which are slow to start.
func keepsThePromise(t *testing.T, start func(*testing.T) venue) {
	t.Parallel()
	v, guarantees := start(t), ofEveryTransport
	if v.server != nil {
		guarantees = slices.Concat(guarantees, ofEveryBroker)
	}
	shop := shoptest.Start(t, v.carries())
	for _, g := range guarantees {
		if !t.Run(g.name, func(t *testing.T) { g.check(t, v, shop.SeenBy(t)); settled(shop.SeenBy(t)) }) {
			return
		}
	}
	if shop.Stop(); v.server != nil {
		t.Run("ChangingTheTransportLosesAndDoublesNothing", func(t *testing.T) { changeOver(t, v, shop.SeenBy(t)) })
		t.Run("TheAuditListsWhatStaysWithTheBroker", func(t *testing.T) { staysWithTheBroker(t, v, shop.SeenBy(t)) })
	}
}

func ordersEnd(_ *testing.T, _ venue, shop *shoptest.Shop) {
	gold, ada := shop.Product("2", "10", `"buyback_price": "1"`), shop.Customer("10")
	order := ada.Buy(gold, "3").Is(201, completed).Text("id")
	ada.Post("desk/sell", fmt.Sprintf(`{"sku": %q, "quantity": 1}`, gold)).Is(201)
	shop.Admin.Post("admin/orders/"+order+"/returns", shoptest.Order(gold, "1", `"restock": true`)).Is(201)
	dear := ada.Buy(gold, "5").Is(201, `{"failure": {"code": "insufficient_funds"}}`).Text("id")
	ada.Until("orders/"+dear, `{"settled": true}`)
	ada.Until("orders/"+order, `{"returned": "2.00"}`)
	shop.Public.Until("products/"+gold+"/stock", `{"on_hand": "9", "reserved": "0"}`)
	ada.Get("me/wallet").Is(200, `{"balance": "7.00"}`)
}

func pauseHolds(_ *testing.T, v venue, shop *shoptest.Shop) {
	shop.Admin.Post("admin/subscriptions/"+v.into("wallet")+"/pause", "").Is(200, `{"paused": true}`)
	ada := shop.Customer("1")
	order := ada.Place(shop.Product("1", "1"), "1")
	ada.With("Prefer", "wait=1").Get("orders/" + order).Is(200)
	ada.Until("orders/"+order, `{"status": "stock_reserved"}`)
	shop.Admin.Post("admin/subscriptions/"+v.into("wallet")+"/resume", "").Is(200, `{"paused": false}`)
	ada.Waiting().Get("orders/"+order).Is(200, completed)
}

func failingEvent(_ *testing.T, _ venue, shop *shoptest.Shop) {
	sku, ada, order := shop.Product("1", "2"), shop.Customer("2"), "7f1d7d3e-5d0c-4c56-9d55-0d5f3b7a1c11"
	shop.SQL("inventory", `ALTER TABLE events ADD CONSTRAINT broken CHECK (stream <> 'reservation-`+order+`')`)
	ada.Once(order).Place(sku, "1")
	shop.Admin.Until("admin/dead-letters", `{"items": [{"subscription": "orders-to-inventory", "event": {"type": "OrderSubmitted"}}]}`)
	ada.Post("orders/"+order+"/cancel", "").Is(202)
	letter := "admin/dead-letters/" + shop.Admin.Until("admin/dead-letters", `{"items": [{"waiting": 1}]}`).Text("items.0.id")
	ada.Buy(sku, "1").Is(201, completed)
	shop.Admin.Post(letter+"/discard", "").Refused(409, "not_discardable")
	shop.Admin.Post(letter+"/retry", "").Refused(409, "failed_again")

	shop.SQL("inventory", `ALTER TABLE events DROP CONSTRAINT broken`)
	shop.Admin.Post(letter+"/retry", "").Is(200)
	ada.Until("orders/"+order, `{"status": "failed", "settled": true}`)
}

func databaseOutage(_ *testing.T, _ venue, shop *shoptest.Shop) {
	sku, ada := shop.Product("1", "1"), shop.Customer("1")
	up := shop.Down("wallet")
	order := ada.Place(sku, "1")
	ada.With("Prefer", "wait=2").Get("orders/" + order).Is(200) // which outlasts five tries
	ada.Until("orders/"+order, `{"status": "stock_reserved"}`)
	up()
	ada.Waiting().Get("orders/"+order).Is(200, completed)
}

var ofACheckout = []string{
	"OrderCompleted", "OrderSubmitted", "PaymentProcessed", "PaymentRequested", "ShipmentDispatched", "ShipmentRequested", "StockReserved",
}

func nothingPersonal(t *testing.T, v venue, shop *shoptest.Shop) {
	overheard := v.overhear(t)
	order := shop.Pending(shop.Customer("1"), shop.Product("1", "1", shoptest.Manual), "1", `"reference": "for Grandma"`, `"ship_to": {"street": "Elm Row"}`)
	shop.Admin.Post("admin/shipments/"+order+"/dispatch", `{"tracking_number": "T1"}`).Is(200)
	types, wire := overheard(order, len(ofACheckout))
	if !slices.Equal(types, ofACheckout) {
		t.Errorf("got %v, want %v", types, ofACheckout)
	}
	for _, personal := range []string{"Grandma", "Elm Row", `"Ada"`} {
		if strings.Contains(wire, personal) {
			t.Errorf("%s has reached the broker", personal)
		}
	}
}

func unreadableMessage(t *testing.T, v venue, shop *shoptest.Shop) {
	outsider := v.outsider(t)
	for records, err := range shop.App.Logs[0].Read(t.Context(), eventstore.Query{Types: []string{"PaymentRequested"}}) {
		check(t, err)
		messages, err := outsider.Encode(broker.Event{Source: "orders", Record: records[0]})
		check(t, err)
		for _, msg := range messages {
			msg.Payload = []byte("rubbish\x00")
		}
		check(t, outsider.Publish("orders", messages...))
		break
	}
	list := shop.Admin.Until("admin/dead-letters", `{"items": [{"subscription": "broker-to-wallet", "event": {"data": {"body": "rubbish\u0000"}}}]}`)
	shop.Customer("1").Buy(shop.Product("1", "1"), "1").Is(201, completed)
	letter := "admin/dead-letters/" + list.Text("items.0.id")
	shop.Admin.Post(letter+"/retry", "").Refused(409, "failed_again")
	shop.Admin.Post(letter+"/discard", "").Is(204)
}

func brokerOutage(t *testing.T, v venue, shop *shoptest.Shop) {
	sku, ada := shop.Product("1", "2"), shop.Customer("2")
	shop.Public.Get("/health/ready").Is(200, `{"status": "ok", "checks": {"broker": "ok"}}`)
	v.server.Kill(v.owner)
	late := shop.Replica()
	orders := []string{ada.Place(sku, "1"), ada.On(late).Place(sku, "1")}
	late.Public.Get("/health/ready").Is(200, `{"status": "degraded", "checks": {"broker": "unreachable", "orders": "ok"}}`)
	shop.Admin.Get("admin/audit").Is(200, `{"ok": true, "pending": 2}`)

	v.server.Restart(v.owner)
	for _, order := range orders {
		ada.Waiting().Get("orders/"+order).Is(200, completed)
	}
	untilForwarded(t, shop)
}
