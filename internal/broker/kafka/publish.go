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
	ctx, cancel := context.WithTimeout(messages[0].Context(), callTimeout)
	defer cancel()
	return t.producers.Lend(ctx, func(ctx context.Context, producer *kgo.Client) error { return produce(ctx, producer, messages) })
}

// producer returns an idempotent one, for which the topics exist. It is not used after a failure:
// it would go on retrying its old batch, and never accept a topic that has been created anew.
func (t *transport) producer(ctx context.Context) (*kgo.Client, error) {
	producer, err := t.client(
		kgo.RequiredAcks(kgo.AllISRAcks()),
		kgo.ProducerLinger(0), // the forwarder has batched already
		kgo.ProducerBatchMaxBytes(maxBatchBytes),
	)
	if err != nil {
		return nil, err
	}
	if err := t.prepare(ctx, producer); err != nil {
		producer.Close()
		return nil, err
	}
	return producer, nil
}

func produce(ctx context.Context, producer *kgo.Client, messages []*message.Message) error {
	results := make(chan error, len(messages))
	for _, msg := range messages {
		producer.Produce(ctx, record(msg), func(_ *kgo.Record, err error) { results <- err })
	}
	for range messages {
		var err error
		select {
		case err = <-results:
		case <-ctx.Done(): // which an idempotent producer ignores once it has sent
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
