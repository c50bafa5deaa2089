// Package kafka is the edge to Kafka: a topic for each type of aggregate, and a consumer group
// for each service.
//
// It puts franz-go behind Watermill's interfaces, whose producer is idempotent and sends a batch
// at once. watermill-kafka waits for the answer to each message before it sends the next.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/till/internal/broker"
	"example.com/till/internal/broker/wire"
)

const (
	partitions    = 6
	maxBatchBytes = 16 << 20 // twice the largest event
	callTimeout   = 15 * time.Second
)

type transport struct {
	cluster
	config    broker.Config
	work      wire.Work
	producers *wire.Pool[*kgo.Client]
}

// Open is a [broker.Opener] for a kafka:// or kafkas:// URL.
func Open(config broker.Config) (broker.Transport, error) {
	cluster, err := parse(config.URL)
	if err != nil {
		return nil, err
	}
	t := &transport{cluster: cluster, config: config}
	t.producers = wire.NewPool(&t.work, t.producer, (*kgo.Client).Close)
	return t, nil
}

// Ping asks a broker for its metadata.
func (t *transport) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return t.producers.Lend(ctx, func(ctx context.Context, producer *kgo.Client) error { return producer.Ping(ctx) })
}

// Close ends all calls and subscriptions, and waits for them.
func (t *transport) Close() error {
	t.work.End()
	t.producers.Empty()
	return nil
}

// prepare creates the topics that are missing, and asks for no right to create if none is.
// They keep their messages for ever, since a service may be down for any time.
func (c cluster) prepare(ctx context.Context, client *kgo.Client) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	admin, all := kadm.NewClient(client), c.topics(func(string) bool { return true })
	existing, err := admin.ListTopics(ctx, all...)
	if err != nil {
		return fmt.Errorf("list Kafka's topics: %w", err)
	}
	missing := slices.DeleteFunc(all, existing.Has)
	if len(missing) == 0 {
		return nil
	}
	const brokersReplication = -1
	settings := map[string]*string{"retention.ms": new("-1"), "max.message.bytes": new(fmt.Sprint(maxBatchBytes))}
	created, err := admin.CreateTopics(ctx, partitions, brokersReplication, settings, missing...)
	if err != nil {
		return fmt.Errorf("create Kafka's topics: %w", err)
	}
	for _, topic := range created.Sorted() {
		if topic.Err != nil && !errors.Is(topic.Err, kerr.TopicAlreadyExists) {
			return fmt.Errorf("create the topic %s: %w", topic.Topic, topic.Err)
		}
	}
	return nil
}
