package bench

import (
	"fmt"
	"testing"

	"example.com/till/internal/broker/kafka/kafkatest"
	"example.com/till/internal/broker/rabbitmq/rabbitmqtest"
	"example.com/till/internal/load"
)

var transports = []struct {
	name  string
	start func(*testing.B) (flags []string)
}{
	{"postgres", func(*testing.B) []string { return nil }},
	{"rabbitmq", func(b *testing.B) []string { return []string{"--broker-url", rabbitmqtest.Start(b).URL()} }},
	{"kafka", func(b *testing.B) []string { return []string{"--broker-url", kafkatest.Start(b).URL()} }},
}

// brokers places orders over each transport, in one process and in six.
func brokers(b *testing.B) {
	var figures []figure
	for _, transport := range transports {
		for _, apart := range [][]string{nil, {"orders", "inventory", "wallet", "shipping", "invoicing"}} {
			name := fmt.Sprintf("%s,processes=%d", transport.name, 1+len(apart))
			run(b, name, func(b *testing.B) {
				figures = append(figures, overTransport(name, newSite(b), apart, append(transport.start(b), "--transport", transport.name)))
			})
		}
	}
	printFigures("BROKERS", figures...)
}

func overTransport(name string, s site, apart, flags []string) figure {
	together := "all"
	if len(apart) > 0 {
		together = "api,catalog,notifications"
	}
	server := s.serve(append([]string{"--services", together}, flags...)...)
	for _, service := range apart {
		s.start(append([]string{"serve", "--services", service}, flags...)...).Says("Till is running")
	}
	m := server.openWarm()
	defer m.checkBooks()
	rate := m.checkout(lasting(2**size.duration), m.spread).Rate()
	alone := m.checkout(load.Plan{Clients: 1, Duration: *size.duration / 2}, m.spread).Quantile(0.5)
	return figure{name + ", orders/s", rate, fmt.Sprintf("one client %.1f ms", load.Milliseconds(alone))}
}
