package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	connectTimeout = 10 * time.Second
	closeTimeout   = time.Second
)

// A link is a connection with one channel, and one user at a time. After any failure it is
// dropped, and the next declares everything again: the broker may have come back empty.
type link struct {
	socket   net.Conn
	conn     *amqp.Connection
	channel  *amqp.Channel
	returned chan amqp.Return
}

func (t *transport) connect(ctx context.Context) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", t.address)
	if err != nil {
		return nil, fmt.Errorf("connect to RabbitMQ: %w", err)
	}
	l := &link{socket: socket}
	if err := l.within(ctx, func() error { return l.open(t.config.URL) }); err != nil {
		l.close()
		return nil, fmt.Errorf("connect to RabbitMQ: %w", err)
	}
	return l, nil
}

func (l *link) open(url string) (err error) {
	l.conn, err = amqp.DialConfig(url, amqp.Config{Dial: func(_, _ string) (net.Conn, error) { return l.socket, nil }})
	if err != nil {
		return err
	}
	if l.channel, err = l.conn.Channel(); err != nil {
		return err
	}
	l.returned = l.channel.NotifyReturn(make(chan amqp.Return, 1))
	return l.channel.Confirm(false)
}

// prepare returns a new link on which every exchange, queue and binding of the shop exists.
func (t *transport) prepare(ctx context.Context) (*link, error) {
	l, err := t.connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := l.within(ctx, func() error { return t.declare(l.channel) }); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (t *transport) declare(channel *amqp.Channel) error {
	const durable = true
	for _, exchange := range t.Types() {
		if err := channel.ExchangeDeclare(exchange, amqp.ExchangeFanout, durable, false, false, false, nil); err != nil {
			return fmt.Errorf("declare the exchange %s: %w", exchange, err)
		}
	}
	for _, route := range t.config.Routes {
		queue := Queue(t.config.Namespace, route.Consumer)
		if _, err := channel.QueueDeclare(queue, durable, false, false, false, nil); err != nil {
			return fmt.Errorf("declare the queue %s: %w", queue, err)
		}
		for _, eventType := range route.Types {
			if err := channel.QueueBind(queue, "", t.Carrier(eventType), false, nil); err != nil {
				return fmt.Errorf("bind the queue %s: %w", queue, err)
			}
		}
	}
	return nil
}

// within cuts the socket if ctx ends during the call, since the client's I/O heeds no context.
func (l *link) within(ctx context.Context, call func() error) error {
	stop := context.AfterFunc(ctx, func() { _ = l.socket.Close() })
	err := call()
	if !stop() {
		return ctx.Err()
	}
	return err
}

// close lets a broker that answers finish with what it was sent. What it misses is delivered again.
func (l *link) close() {
	defer l.socket.Close()
	if l.channel == nil {
		return
	}
	var draining sync.WaitGroup
	defer draining.Wait()
	draining.Go(func() {
		for range l.returned { // the client's reader may be waiting to hand one over, and closes this as it ends
		}
	})
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	_ = l.within(ctx, func() error { return errors.Join(l.channel.Close(), l.conn.Close()) })
}
