package broker

import (
	"context"
	"fmt"

	"github.com/ThreeDotsLabs/watermill/message"

	"example.com/till/eventstore"
)

// NewForwarder returns the forwarder "source-to-name", which publishes the source's events in [Published].
func NewForwarder(ctx context.Context, transport Transport, name string, source *eventstore.Store) (*eventstore.Forwarder, error) {
	return eventstore.NewForwarder(ctx, source, eventstore.Outlet{
		Name: name, Events: Published[source.Name()],
		Send: func(ctx context.Context, records []*eventstore.Record) error {
			return publish(ctx, transport, source.Name(), records)
		},
	})
}

func publish(ctx context.Context, transport Transport, source string, records []*eventstore.Record) error {
	batch := make([]*message.Message, 0, len(records))
	for _, r := range records {
		messages, err := transport.Encode(Event{source, *r})
		if err != nil {
			return fmt.Errorf("encoding event %d: %w", r.Position, err)
		}
		batch = append(batch, messages...)
	}
	batch[0].SetContext(ctx)
	return transport.Publish(source, batch...)
}
