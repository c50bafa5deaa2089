package kafka

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/till/internal/broker"
	"example.com/till/internal/broker/wire"
)

const (
	commitEvery    = time.Second
	heartbeatEvery = time.Second      // which is also how soon a member hears of a rebalance
	sessionTimeout = 10 * time.Second // how long a killed member's partitions wait
	leaveTimeout   = 2 * time.Second
	fetchWait      = 500 * time.Millisecond // a partition that has just been assigned waits for the fetch under way
)

// Subscribe joins the service's group. Only offsets up to the first unacknowledged message are
// ever committed. So whoever gets a partition in a rebalance may repeat messages, but skips none.
func (t *transport) Subscribe(ctx context.Context, consumer string) (<-chan *message.Message, error) {
	ctx, done, err := t.work.Begin(ctx)
	if err != nil {
		return nil, err
	}
	membership, abandon := context.WithCancel(context.WithoutCancel(ctx)) // it outlasts ctx by the last commit
	member, err := t.join(ctx, membership, consumer)
	if err != nil {
		abandon()
		done()
		return nil, err
	}
	out := make(chan *message.Message, broker.Window)
	go func() {
		defer done()
		defer close(out)
		defer abandon()
		if err := deliver(ctx, member, out); ctx.Err() == nil {
			t.config.Logger.Warn("a subscription to Kafka has ended", "consumer", consumer, "error", err)
		}
		defer time.AfterFunc(leaveTimeout, abandon).Stop()
		member.Close() // which commits what is marked
	}()
	return out, nil
}

func (t *transport) join(ctx, membership context.Context, consumer string) (*kgo.Client, error) {
	if err := t.producers.Lend(ctx, t.prepare); err != nil {
		return nil, err
	}
	assigned := make(chan struct{})
	announce := sync.OnceFunc(func() { close(assigned) })
	member, err := t.client(
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { announce() }),
		kgo.WithContext(membership),
		kgo.ConsumerGroup(t.prefix+t.config.Namespace+"."+consumer),
		kgo.ConsumeTopics(t.topics(func(eventType string) bool { return wire.Hears(t.config.Routes, consumer, eventType) })...),
		kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), // an outside service's aborted answer is no answer
		kgo.FetchMaxWait(fetchWait),
		kgo.AutoCommitMarks(),
		kgo.AutoCommitInterval(commitEvery),
		kgo.HeartbeatInterval(heartbeatEvery),
		kgo.SessionTimeout(sessionTimeout),
	)
	if err == nil { // until the group has taken the member in, its silence would pass for an empty backlog
		select {
		case <-assigned:
		case <-time.After(2 * sessionTimeout):
		case <-ctx.Done():
		}
	}
	return member, err
}

// deliver keeps up to a window of messages handed out, until ctx ends or a fetch fails.
func deliver(ctx context.Context, member *kgo.Client, out chan<- *message.Message) error {
	var pending wire.Pending[*kgo.Record]
	mark := func() { member.MarkCommitRecords(pending.TakeAcked()...) }
	defer mark()
	polled, polling := make(chan kgo.Fetches, 1), false
	for {
		if room := broker.Window - pending.Len(); room > 0 && !polling {
			polling = true
			go func() { polled <- member.PollRecords(ctx, room) }()
		}
		var ended <-chan struct{} // a poll under way ends with ctx, and is waited for
		if !polling {
			ended = ctx.Done()
		}
		select {
		case fetches := <-polled:
			if err := cmp.Or(ctx.Err(), fetches.Err()); err != nil {
				return err
			}
			polling = false
			for r := range fetches.RecordsAll() {
				msg := received(ctx, r)
				pending.Add(msg, r)
				out <- msg
			}
		case <-pending.FirstAcked():
			mark()
		case <-ended:
			return ctx.Err()
		}
	}
}

func received(ctx context.Context, r *kgo.Record) *message.Message {
	msg := message.NewMessageWithContext(ctx, "", r.Value)
	for _, header := range r.Headers {
		msg.Metadata.Set(header.Key, string(header.Value))
	}
	msg.Metadata.Set(topicKey, r.Topic)
	msg.Metadata.Set(recordKey, string(r.Key))
	if msg.UUID = msg.Metadata.Get(headerID); msg.UUID == "" { // a dead letter still needs a name that a redelivery keeps
		msg.UUID = fmt.Sprintf("%s/%d/%d", r.Topic, r.Partition, r.Offset)
	}
	return msg
}
