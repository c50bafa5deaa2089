package rabbitmq

import (
	"context"
	"errors"
	"fmt"

	"github.com/ThreeDotsLabs/watermill/message"
	amqp "github.com/rabbitmq/amqp091-go"

	"example.com/till/internal/broker/masstransit"
)

// Publish sends the whole batch, and then waits for its confirms.
func (t *transport) Publish(_ string, messages ...*message.Message) error {
	if len(messages) == 0 {
		return nil
	}
	return t.borrow(messages[0].Context(), func(l *link) error {
		confirms := make([]*amqp.DeferredConfirmation, len(messages))
		for i, msg := range messages {
			var err error
			if confirms[i], err = t.send(l, msg); err != nil {
				return err
			}
		}
		return l.await(confirms)
	})
}

// The broker confirms a message that reaches no queue, too. So one that a service of Till's
// needs is mandatory, which makes the broker hand it back first.
func (t *transport) send(l *link, msg *message.Message) (*amqp.DeferredConfirmation, error) {
	exchange := msg.Metadata.Get(masstransit.TypeKey)
	if exchange == "" {
		return nil, fmt.Errorf("the message %s has no type", msg.UUID)
	}
	if len(l.returned) > 0 {
		return nil, errUnrouted
	}
	return l.channel.PublishWithDeferredConfirm(exchange, "", t.routed[exchange], false, amqp.Publishing{
		MessageId: msg.UUID, ContentType: masstransit.ContentType, DeliveryMode: amqp.Persistent, Body: msg.Payload,
	})
}

var (
	errStale       = errors.New("the connection to RabbitMQ has broken")
	errUnrouted    = errors.New("a message reached no queue, so a queue or binding has been deleted")
	errUnconfirmed = errors.New("RabbitMQ refused a message, or the connection broke before it was confirmed")
)

// await ends with the link at the latest: a channel that closes refuses all that it has not confirmed.
func (l *link) await(confirms []*amqp.DeferredConfirmation) error {
	for _, confirm := range confirms {
		select {
		case <-confirm.Done():
			if !confirm.Acked() {
				return errUnconfirmed
			}
		case _, open := <-l.returned:
			if !open {
				return errUnconfirmed
			}
			return errUnrouted
		}
	}
	if len(l.returned) > 0 {
		return errUnrouted
	}
	return nil
}

// borrow lends the call a link. One that broke while it was idle is no reason to fail.
func (t *transport) borrow(ctx context.Context, call func(*link) error) error {
	attempt := func(ctx context.Context, l *link) error {
		if l.channel.IsClosed() {
			return errStale
		}
		return l.within(ctx, func() error { return call(l) })
	}
	err := t.links.Lend(ctx, attempt)
	if errors.Is(err, errStale) {
		return t.links.Lend(ctx, attempt)
	}
	return err
}
