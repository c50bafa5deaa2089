package broker_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/till/eventstore"
	"example.com/till/internal/app"
	"example.com/till/internal/broker"
	"example.com/till/internal/broker/brokertest"
	"example.com/till/internal/broker/kafka"
	"example.com/till/internal/broker/kafka/kafkatest"
	"example.com/till/internal/broker/rabbitmq"
	"example.com/till/internal/broker/rabbitmq/rabbitmqtest"
	"example.com/till/internal/shoptest"
)

func TestMain(m *testing.M) { os.Exit(shoptest.Main(m)) }

const completed = `{"status": "completed"}`

// A venue is a transport, with its broker unless it is Postgres.
type venue struct {
	transport string
	open      broker.Opener
	server    brokertest.Server
	owner     *testing.T // of the server
	namespace string
}

func onRabbitMQ(t *testing.T) venue {
	return venue{"rabbitmq", rabbitmq.Open, rabbitmqtest.Start(t), t, "Test" + rand.Text()}
}

func onKafka(t *testing.T) venue {
	return venue{"kafka", kafka.Open, kafkatest.StartFake(t), t, "Test" + rand.Text()}
}

func onPostgres(*testing.T) venue { return venue{transport: "postgres"} }

// carries has a shop run the services, or all, over the transport.
func (v venue) carries(services ...string) shoptest.Option {
	return func(c *app.Config) {
		if c.Layout = (app.Layout{Services: services, Transport: v.transport}); v.server != nil {
			c.BrokerURL, c.BrokerNamespace = v.server.URL(), v.namespace
		}
	}
}

// into returns the subscription that brings the orders' events to a service.
func (v venue) into(service string) string {
	if v.server == nil {
		return "orders-to-" + service
	}
	return "broker-to-" + service
}

// outsider connects as a system that is not the shop's.
func (v venue) outsider(t *testing.T, routes ...broker.Route) broker.Transport {
	t.Helper()
	transport, err := v.open(broker.Config{URL: v.server.URL(), Namespace: v.namespace, Routes: routes, Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	t.Cleanup(func() { check(t, transport.Close()) })
	return transport
}

// overhear subscribes to every event. Its result returns them, and their messages as text, until there are n of the order.
func (v venue) overhear(t *testing.T) func(order string, n int) (types []string, wire string) {
	t.Helper()
	var routes []broker.Route
	for source, published := range broker.Published {
		for _, event := range published {
			routes = append(routes, broker.Route{Source: source, Consumer: "outsider", Types: []string{event.EventType()}})
		}
	}
	transport := v.outsider(t, routes...)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	messages, err := transport.Subscribe(ctx, "outsider")
	check(t, err)
	return func(order string, n int) (types []string, wire string) {
		for msg := range messages {
			if event, err := transport.Decode("outsider", msg); err == nil && event.Metadata.CorrelationID == order {
				types = append(types, event.Type)
			}
			wire += fmt.Sprintf("%v %s\n", msg.Metadata, msg.Payload)
			if msg.Ack(); len(types) == n {
				break
			}
		}
		slices.Sort(types)
		return types, wire
	}
}

const patience = 45 * time.Second

// settled waits until every effect is there, and requires right books and no dead letter.
func settled(shop *shoptest.Shop) {
	shop.Admin.Until("admin/audit", `{"ok": true, "pending": 0}`)
	shop.Admin.Get("admin/dead-letters").Is(200, `{"items": []}`)
}

// untilForwarded waits until a broker has confirmed all that the orders' log holds, if there is one.
func untilForwarded(t *testing.T, shop *shoptest.Shop) {
	t.Helper()
	shoptest.Eventually(t, func() error {
		for _, carrier := range shop.App.Carriers {
			if _, forwards := carrier.(*eventstore.Forwarder); !forwards || !strings.HasPrefix(carrier.Name(), "orders-") {
				continue
			}
			if status, err := carrier.Status(t.Context()); err != nil || status.Lag > 0 {
				return errors.Join(fmt.Errorf("%s is behind", carrier.Name()), err)
			}
		}
		return nil
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
