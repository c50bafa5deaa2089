package kafka

import (
	"context"
	"fmt"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Publish returns once every replica in sync has the batch. A group needs no preparing,
// because a new one starts from the earliest message.
func (t *transport) Publish(_ string, messages ...*message.Message) error {
	if len(messages) == 0 {
		return nil
	}
	ctx, done, err := t.work.Begin(messages[0].Context())
	if err != nil {
		return err
	}
	defer done()
	if !t.prepared.Load() {
		if err := t.prepare(ctx); err != nil {
			return err
		}
	}
	err = t.produce(ctx, messages)
	t.prepared.Store(err == nil)
	return err
}

func (t *transport) produce(ctx context.Context, messages []*message.Message) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	results := make(chan error, len(messages))
	for _, msg := range messages {
		t.producer.Produce(ctx, record(msg), func(_ *kgo.Record, err error) { results <- err })
	}
	for range messages {
		var err error
		select {
		case err = <-results:
		case <-ctx.Done(): // which the client notices only between its attempts
			err = ctx.Err()
		}
		if err != nil {
			return fmt.Errorf("publish to Kafka: %w", err)
		}
	}
	return nil
}

func record(msg *message.Message) *kgo.Record {
	r := &kgo.Record{Topic: msg.Metadata.Get(topicKey), Key: []byte(msg.Metadata.Get(recordKey)), Value: msg.Payload}
	for name, text := range msg.Metadata {
		if name != topicKey && name != recordKey {
			r.Headers = append(r.Headers, kgo.RecordHeader{Key: name, Value: []byte(text)})
		}
	}
	return r
}
