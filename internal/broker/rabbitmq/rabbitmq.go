// Package rabbitmq is the edge to RabbitMQ, in MassTransit's format: a durable fanout exchange
// for each type of message, bound to a durable queue for each service that hears it.
//
// It puts amqp091-go behind Watermill's interfaces. watermill-amqp waits for each message's
// confirm before it sends the next, and for each Ack before it delivers the next, so every message
// would cost a disk flush and a commit of its own. Its publisher also declares no queues.
package rabbitmq

import (
	"context"
	"errors"
	"net"
	"strconv"

	amqp "github.com/rabbitmq/amqp091-go"

	"example.com/till/internal/broker"
	"example.com/till/internal/broker/masstransit"
	"example.com/till/internal/broker/wire"
)

type transport struct {
	*masstransit.Format
	config  broker.Config
	address string
	routed  map[string]bool // the exchanges that a queue of Till's is bound to
	links   *wire.Pool[*link]
	work    wire.Work
}

// Open is a [broker.Opener] for an amqp:// or amqps:// URL.
func Open(config broker.Config) (broker.Transport, error) {
	uri, err := amqp.ParseURI(config.URL)
	if err != nil { // which would quote the password
		return nil, errors.New("the broker's URL must be like amqp://user:password@host:5672/vhost, with reserved characters percent-encoded")
	}
	format, err := masstransit.New(config.Namespace, config.Routes)
	if err != nil {
		return nil, err
	}
	t := &transport{
		Format: format, config: config, address: net.JoinHostPort(uri.Host, strconv.Itoa(uri.Port)),
		routed: map[string]bool{},
	}
	t.links = wire.NewPool(&t.work, t.prepare, (*link).close)
	for _, route := range config.Routes {
		for _, eventType := range route.Types {
			t.routed[format.Carrier(eventType)] = true
		}
	}
	return t, nil
}

// Queue returns the name of a service's queue.
func Queue(namespace, service string) string { return namespace + "." + service }

// Ping makes a round trip that changes nothing.
func (t *transport) Ping(ctx context.Context) error {
	return t.borrow(ctx, func(l *link) error { return l.channel.Qos(0, 0, false) })
}

// Close ends all calls and subscriptions, and waits for them.
func (t *transport) Close() error {
	t.work.End()
	t.links.Empty()
	return nil
}
