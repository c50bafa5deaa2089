package broker_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/till/eventstore"
	"example.com/till/internal/app"
	"example.com/till/internal/broker"
	"example.com/till/internal/broker/brokertest"
	"example.com/till/internal/shoptest"
)

// changeOver leaves an order halfway on each transport in turn, for the next to finish.
func changeOver(t *testing.T, v venue, stopped *shoptest.Shop) {
	postgres, notWallet := onPostgres(t), []string{"api", "orders", "inventory", "shipping", "invoicing"}
	exporting := func(c *app.Config) {
		v.carries(notWallet...)(c)
		c.Transport, c.PublishTo = "postgres", v.transport
	}
	shop := stopped.Replica(postgres.carries())
	sku, ada := shop.Product("1", "10"), shop.Customer("10")
	shop.Stop()
	turns := []struct{ leaves, finishes shoptest.Option }{
		{v.carries(notWallet...), postgres.carries()},
		{postgres.carries(notWallet...), v.carries()},
		{exporting, v.carries()},
	}
	for _, turn := range turns {
		shop = shop.Replica(turn.leaves)
		order := ada.On(shop).Place(sku, "1")
		ada.On(shop).Until("orders/"+order, `{"status": "stock_reserved"}`)
		untilForwarded(t, shop)
		shop.Stop()

		shop = shop.Replica(turn.finishes)
		ada.On(shop).Waiting().Get("orders/"+order).Is(200, completed)
		settled(shop)
		untilForwarded(t, shop)
		shop.Stop()
	}
	shop = shop.Replica(postgres.carries())
	shop.Drain("orders-to-wallet")
	settled(shop)
	ada.On(shop).Get("me/wallet").Is(200, fmt.Sprintf(`{"balance": "%d.00"}`, 10-len(turns)))
}

func staysWithTheBroker(t *testing.T, v venue, stopped *shoptest.Shop) {
	shop := stopped.Replica(v.carries("api", "orders"))
	shop.Admin.Post("admin/subscriptions/order_activity/pause", "").Is(200) // it would keep the time that is changed below
	order := shop.Customer("1").Place(shop.Product("1", "1"), "1")
	untilForwarded(t, shop)
	const pending, anHourAgo = `{"ok": true, "pending": 1}`, `now() - interval '1 hour'`
	behind := func(service, at string) { shop.SQL(service, `UPDATE checkpoints SET behind_at = `+at) }
	behind("orders", anHourAgo)
	behind("inventory", anHourAgo)
	shop.Admin.Get("admin/audit").Is(200, pending)

	shop.SQL("orders", `SET LOCAL session_replication_role = replica; UPDATE events SET recorded_at = `+anHourAgo+` WHERE correlation_id = '`+order+`'`)
	undelivered := fmt.Sprintf(`{"ok": false, "violations": [{"kind": "undelivered", "service": "inventory", "subject": %q}]}`, order)
	shoptest.Eventually(t, func() error {
		behind("orders", anHourAgo) // again, in case it has just found repeats from earlier tests in its queue
		return shop.Admin.Get("admin/audit").Check(200, undelivered)
	})
	for _, service := range []string{"orders", "inventory"} {
		behind(service, `now()`)
		shop.Admin.Get("admin/audit").Is(200, pending)
		behind(service, anHourAgo)
	}
	shop.Admin.Post("admin/subscriptions/broker-to-inventory/pause", "").Is(200)
	shop.Admin.Get("admin/audit").Is(200, pending)
}

func TestABrokerCanJustReceiveTheEvents(t *testing.T) {
	t.Parallel()
	v := onKafka(t)
	shop := shoptest.Start(t, v.carries(), func(c *app.Config) { c.Transport, c.PublishTo = "postgres", v.transport })
	v.server.Kill(t)
	order := shop.Customer("1").Buy(shop.Product("1", "1"), "1").Is(201, completed).Text("id")
	v.server.Restart(t)
	if types, _ := v.overhear(t)(order, len(ofACheckout)); !slices.Equal(types, ofACheckout) {
		t.Errorf("got %v, want %v", types, ofACheckout)
	}
}

func TestEveryEventThatAServiceHearsIsPublished(t *testing.T) {
	for _, route := range app.Routes() {
		for _, heard := range route.Types {
			if !slices.ContainsFunc(broker.Published[route.Source], func(e eventstore.Event) bool { return e.EventType() == heard }) {
				t.Errorf("%s hears %s from %s, which does not publish it", route.Consumer, heard, route.Source)
			}
		}
	}
	if diff := cmp.Diff(app.Routes(), brokertest.Routes); diff != "" {
		t.Errorf("the conformance suite has other routes than a shop (-shop +suite):\n%s", diff)
	}
}
