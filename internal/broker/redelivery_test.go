package broker_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/till/internal/shoptest"
)

func TestDeliveringEveryEventAgainChangesNothing(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) venue{"postgres": onPostgres, "rabbitmq": onRabbitMQ, "kafka": onKafka} {
		t.Run(name, func(t *testing.T) {
			v := start(t)
			redelivery(t, v, shoptest.Start(t, v.carries()))
		})
	}
}

func redelivery(t *testing.T, v venue, shop *shoptest.Shop) {
	ordersEnd(t, v, shop)
	sku, ada := shop.Product("1", "1"), shop.Customer("1")
	settled(shop)
	shop.Stop()
	const eventsBeside = `SELECT stream || ' ' || type FROM events WHERE correlation_id <> $1 ORDER BY position`
	before := map[string][]string{}
	for _, service := range []string{"orders", "inventory", "wallet", "shipping", "invoicing"} {
		before[service] = shop.SQL(service, eventsBeside, "no order")
		shop.SQL(service, `UPDATE checkpoints SET position = 0, hash = ''`)
	}

	shop = shop.Replica()
	order := ada.On(shop).Buy(sku, "1").Is(201, completed).Text("id") // whose events follow the old ones
	settled(shop)
	for service, want := range before {
		if diff := cmp.Diff(want, shop.SQL(service, eventsBeside, order)); diff != "" {
			t.Errorf("the log of %s has changed (-before +after):\n%s", service, diff)
		}
	}
}
