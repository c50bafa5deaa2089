package bench

import (
	"flag"
	"fmt"
	"testing"

	"example.com/till/internal/broker/kafka/kafkatest"
	"example.com/till/internal/broker/rabbitmq/rabbitmqtest"
	"example.com/till/internal/shoptest"
)

var brokerOrders = flag.Int("broker-orders", 20_000, "how many orders BenchmarkBrokers places over each transport")

// BenchmarkBrokers places orders over each transport, in one process and in six. Each order waits for its end.
func BenchmarkBrokers(b *testing.B) {
	binary := Build(b)
	for _, transport := range []struct {
		name  string
		start func(*testing.B) (flags []string)
	}{
		{"postgres", func(*testing.B) []string { return nil }},
		{"rabbitmq", func(b *testing.B) []string { return []string{"--broker-url", rabbitmqtest.Start(b).URL()} }},
		{"kafka", func(b *testing.B) []string { return []string{"--broker-url", kafkatest.Start(b).URL()} }},
	} {
		for _, apart := range [][]string{nil, {"orders", "inventory", "wallet", "shipping", "invoicing"}} {
			b.Run(fmt.Sprintf("%s/processes=%d", transport.name, 1+len(apart)), func(b *testing.B) {
				overTransport(b, NewShop(b, binary), apart, append(transport.start(b), "--transport", transport.name))
			})
		}
	}
}

func overTransport(b *testing.B, shop *Shop, apart, flags []string) {
	together := "all"
	if len(apart) > 0 {
		together = "api,catalog,notifications"
	}
	server := shop.Serve(append([]string{"--services", together}, flags...)...)
	for _, service := range apart {
		shop.Start(append([]string{"serve", "--services", service}, flags...)...)
	}
	m := shop.Open(server, 100, 100)
	Load(*brokerOrders/10, inFlight, m.buyAny, server)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(Load(*brokerOrders, inFlight, m.buyAny, server).Rate(), "orders/s")
	b.ReportMetric(Load(30, 1, m.buyAny, server).Quantile(0.5).Seconds()*1000, "ms/order-alone")
	shoptest.Dial(b, "http://"+server.Address).WithKey(AdminKey).Until("admin/audit", `{"ok": true, "pending": 0}`)
}
