package faults

import (
	"path/filepath"
	"testing"

	"example.com/till/internal/broker/kafka/kafkatest"
	"example.com/till/internal/broker/rabbitmq/rabbitmqtest"
	"example.com/till/internal/tilltest"
)

func TestSixProcessesOverRabbitMQSettleEveryOrderThoughEachAndTheBrokerAreKilled(t *testing.T) {
	t.Parallel()
	rabbit := rabbitmqtest.Start(t)
	site := tilltest.NewSite(t, "TILL_TRANSPORT=rabbitmq", "TILL_BROKER_URL="+rabbit.URL(), "TILL_SERVICES=api,catalog,notifications")
	gateway, services := site.Serve(), map[string]*tilltest.Process{}
	for _, service := range []string{"orders", "inventory", "wallet", "shipping", "invoicing"} {
		services[service] = site.Apart(service)
	}
	load := tilltest.NewLoad(t, gateway).On(gateway)

	rabbit.Kill(t)
	rabbit.Restart(t)
	load.Flows(gateway)
	for service, process := range services {
		process.Kill()
		site.Apart(service)
		load.Flows(gateway)
		gateway.Admin.Get("admin/audit").Is(200, `{"ok": true}`)
	}
	gateway.Kill()
	gateway = site.Serve()
	load.On(gateway).Check(site, gateway)
}

func TestOrdersThatABrokerHeldAtABackupFinishAfterARestore(t *testing.T) {
	t.Parallel()
	site := tilltest.NewSite(t, "TILL_TRANSPORT=kafka", "TILL_BROKER_URL="+kafkatest.StartFake(t).URL(), "TILL_SERVICES=api,orders")
	shop, dir := site.Serve(), filepath.Join(t.TempDir(), "backup")
	ada := shop.Customer("1")
	order := ada.Place(shop.Product("1", "1"), "1")
	untilRow(t, shop, "orders", `SELECT name FROM checkpoints WHERE name = 'orders-to-kafka' AND position > 0`)
	site.Till("backup", dir).Exits(0)
	shop.Stop()

	site = tilltest.NewSite(t, "TILL_TRANSPORT=kafka", "TILL_BROKER_URL="+kafkatest.StartFake(t).URL())
	site.Till("restore", dir).Exits(0)
	shop = site.Serve()
	ada.On(shop.Shop).Waiting().Get("orders/"+order).Is(200, completed)
	site.Settle(shop)
}
