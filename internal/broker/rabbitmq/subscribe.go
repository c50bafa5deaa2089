package rabbitmq

import (
	"context"
	"fmt"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/google/uuid"
	amqp "github.com/rabbitmq/amqp091-go"

	"example.com/till/internal/broker"
	"example.com/till/internal/broker/masstransit"
	"example.com/till/internal/broker/wire"
)

// Subscribe consumes the service's queue on a connection of its own, because the broker
// stops reading from connections that publish when it runs short of memory or disk.
func (t *transport) Subscribe(ctx context.Context, consumer string) (<-chan *message.Message, error) {
	ctx, done, err := t.work.Begin(ctx)
	if err != nil {
		return nil, err
	}
	l, deliveries, err := t.consume(ctx, Queue(t.config.Namespace, consumer))
	if err != nil {
		done()
		return nil, err
	}
	out := make(chan *message.Message, broker.Window) // the prefetch keeps it from filling
	go func() {
		defer done()
		defer close(out)
		defer l.close()
		deliver(ctx, l.channel, deliveries, out)
	}()
	return out, nil
}

func (t *transport) consume(ctx context.Context, queue string) (l *link, deliveries <-chan amqp.Delivery, err error) {
	if l, err = t.prepare(ctx); err != nil {
		return nil, nil, err
	}
	err = l.within(ctx, func() (err error) {
		if err = l.channel.Qos(broker.Window, 0, false); err == nil {
			deliveries, err = l.channel.Consume(queue, "", false, false, false, false, nil)
		}
		return err
	})
	if err != nil {
		l.close()
		return nil, nil, fmt.Errorf("consume the queue %s: %w", queue, err)
	}
	return l, deliveries, nil
}

// deliver returns when ctx ends, the connection breaks or the queue is deleted.
func deliver(ctx context.Context, channel *amqp.Channel, deliveries <-chan amqp.Delivery, out chan<- *message.Message) {
	var pending wire.Pending[uint64]
	acknowledge := func() {
		if tags := pending.TakeAcked(); len(tags) > 0 {
			_ = channel.Ack(tags[len(tags)-1], true) // if that fails, the deliveries end too
		}
	}
	defer acknowledge()
	for {
		select {
		case d, open := <-deliveries:
			if !open {
				return
			}
			msg := received(ctx, d)
			pending.Add(msg, d.DeliveryTag)
			out <- msg
		case <-pending.FirstAcked():
			acknowledge()
		case <-ctx.Done():
			return
		}
	}
}

func received(ctx context.Context, d amqp.Delivery) *message.Message {
	id := d.MessageId
	if id == "" { // a dead letter still needs a name that a redelivery keeps
		id = uuid.NewSHA1(uuid.NameSpaceOID, d.Body).String()
	}
	msg := message.NewMessageWithContext(ctx, id, d.Body)
	msg.Metadata.Set(masstransit.TypeKey, d.Exchange)
	return msg
}
