package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"strings"

	"example.com/till/eventstore"
	"example.com/till/internal/broker"
	"example.com/till/internal/broker/kafka"
	"example.com/till/internal/broker/rabbitmq"
	"example.com/till/internal/database"
	"example.com/till/internal/links"
)

var brokers = map[string]broker.Opener{"rabbitmq": rabbitmq.Open, "kafka": kafka.Open}

func (l Layout) openBroker(logger *slog.Logger) (broker.Transport, error) {
	config := broker.Config{URL: l.BrokerURL, Namespace: cmp.Or(l.BrokerNamespace, defaultNamespace), Logger: logger}
	if l.overBroker() {
		config.Routes = Routes()
	}
	transport, err := brokers[l.broker()](config)
	if err != nil {
		return nil, fmt.Errorf("broker-url or broker-namespace: %w", err)
	}
	return transport, nil
}

func (l Layout) checkBroker() error {
	transport, err := l.openBroker(slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	return transport.Close()
}

// Routes returns what each service hears from each other.
func Routes() []broker.Route {
	return database.Column(Config{}.links(), func(k *links.Link) broker.Route {
		return broker.Route{Source: k.Source, Consumer: k.Consumer, Types: database.Column(k.Reactions, (*eventstore.Reaction).EventType)}
	})
}

// outlet names the forwarders' checkpoints. What went to another broker or namespace, or was
// exported while no service had a queue, has not reached the services here, and so does not count.
func (l Layout) outlet() string {
	name := l.broker()
	if cmp.Or(l.BrokerNamespace, defaultNamespace) != defaultNamespace {
		name += "-" + l.BrokerNamespace
	}
	if address, query, _ := strings.Cut(l.BrokerURL, "?"); strings.HasPrefix(address, "kafka") {
		if options, _ := url.ParseQuery(query); options.Get("prefix") != "" { // which names other topics
			name += "-" + options.Get("prefix")
		}
	}
	if !l.overBroker() {
		name += ".export"
	}
	return name
}

// forward makes a forwarder for each log that has events for the broker, if there is one.
func (a *App) forward(ctx context.Context) (err error) {
	if a.config.broker() == "" {
		return nil
	}
	if a.Broker, err = a.config.openBroker(a.logger); err != nil {
		return err
	}
	for _, source := range slices.Sorted(maps.Keys(broker.Published)) {
		if !a.keeps(source) {
			continue
		}
		forwarder, err := broker.NewForwarder(ctx, a.Broker, a.config.outlet(), a.logs.named(source))
		if err != nil {
			return err
		}
		a.Carriers = append(a.Carriers, forwarder)
		a.start(source, forwarder.Run)
	}
	return nil
}

// consume makes a consumer for each service that hears another.
func (a *App) consume(ctx context.Context) error {
	heard := map[string]map[string][]eventstore.Reaction{}
	for _, link := range a.config.links() {
		if heard[link.Consumer] == nil {
			heard[link.Consumer] = map[string][]eventstore.Reaction{}
		}
		heard[link.Consumer][link.Source] = link.Reactions
	}
	for _, service := range slices.Sorted(maps.Keys(heard)) {
		if !a.keeps(service) || service == "shipping" && a.config.OutsideShipping {
			continue
		}
		consumer, err := broker.NewConsumer(ctx, a.Broker, a.logs.named(service), heard[service], a.logger)
		if err != nil {
			return err
		}
		a.Relays, a.Carriers = append(a.Relays, consumer.Relays()...), append(a.Carriers, consumer)
		if a.Unreadable = append(a.Unreadable, consumer.Unreadable()); service == "orders" {
			a.answers = consumer.Relays()
		}
		a.start(service, consumer.Run)
	}
	return nil
}

// forwardAgain has restored logs sent anew, since a backup lacks what the broker was holding.
func (l *located) forwardAgain(ctx context.Context) error {
	for source := range broker.Published {
		conn, err := database.Connect(ctx, l.configs[source].ConnConfig)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		const rewind = `UPDATE checkpoints SET position = 0, hash = '' WHERE starts_with(name, $1) AND name NOT LIKE '%.export'`
		if _, err := conn.Exec(ctx, rewind, source+"-to-"); err != nil {
			return fmt.Errorf("rewinding the forwarders of %s: %w", source, err)
		}
	}
	return nil
}
