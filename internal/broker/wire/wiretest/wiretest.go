// Package wiretest helps the tests of the brokers' edges to send and receive events.
package wiretest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/go-json-experiment/json"

	"example.com/till/aggregates/events"
	"example.com/till/eventstore"
	"example.com/till/internal/broker"
	"example.com/till/internal/broker/brokertest"
	"example.com/till/internal/broker/wire"
)

// Patience is how long a test waits for what must come about.
const Patience = time.Minute

// Instant is when every event here was recorded.
var Instant = time.Date(2030, time.March, 4, 5, 6, 7, 123456000, time.UTC)

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Order returns the nth order's id.
func Order(n int) string { return fmt.Sprintf("abcdef00-0000-4000-8000-%012d", n) }

// Stored returns the event as the source's log would hold it.
func Stored(t testing.TB, source string, position int, event events.Event) broker.Event {
	t.Helper()
	data, err := json.Marshal(event)
	Must(t, err)
	return broker.Event{Source: source, Record: eventstore.Record{
		Position: int64(position), Version: 3, Type: event.EventType(), SchemaVersion: 1, Data: data, RecordedAt: Instant,
		Hash: sha256.Sum256(data), Metadata: eventstore.Metadata{CorrelationID: wire.Subject(event), RequestID: "r1"},
	}}
}

// An Edge is an open transport that fails its test on an error.
type Edge struct {
	broker.Transport
	t testing.TB
}

// Open returns an edge with the conformance suite's routes, which is closed when the test ends.
func Open(t testing.TB, open broker.Opener, url, namespace string) Edge {
	t.Helper()
	transport, err := open(broker.Config{URL: url, Namespace: namespace, Routes: brokertest.Routes, Logger: slog.New(slog.DiscardHandler)})
	Must(t, err)
	t.Cleanup(func() { Must(t, transport.Close()) })
	return Edge{transport, t}
}

// Send publishes events as one batch, and returns what the transport does.
func (e Edge) Send(ctx context.Context, all ...broker.Event) error {
	e.t.Helper()
	var batch []*message.Message
	for _, event := range all {
		messages, err := e.Encode(event)
		Must(e.t, err)
		batch = append(batch, messages...)
	}
	batch[0].SetContext(ctx)
	return e.Publish(all[0].Source, batch...)
}

// Refunds returns n requests to the wallet, at the positions from 1, spread over so many orders.
func Refunds(t testing.TB, n, orders int) (all []broker.Event) {
	t.Helper()
	for i := range n {
		all = append(all, Stored(t, "orders", i+1, events.RefundRequested{Order: Order(i % orders), Customer: "c1"}))
	}
	return all
}

// Listen subscribes until the edge is closed.
func (e Edge) Listen(consumer string) <-chan *message.Message {
	e.t.Helper()
	messages, err := e.Subscribe(e.t.Context(), consumer)
	Must(e.t, err)
	return messages
}

// Event returns what a message to the consumer stands for.
func (e Edge) Event(consumer string, msg *message.Message) broker.Event {
	e.t.Helper()
	event, err := e.Decode(consumer, msg)
	Must(e.t, err)
	return event
}

// Take waits for n values.
func Take[T any](t testing.TB, from <-chan T, n int) (all []T) {
	t.Helper()
	for deadline := time.After(Patience); len(all) < n; {
		select {
		case one, open := <-from:
			if !open {
				t.Fatalf("the channel was closed after %d of %d messages", len(all), n)
			}
			all = append(all, one)
		case <-deadline:
			t.Fatalf("only %d of %d messages came", len(all), n)
		}
	}
	return all
}

// CheckGap checks that a broker hears of the acknowledgements before a gap, and of none after it.
func CheckGap(t *testing.T, open func() Edge) {
	first := open()
	Must(t, first.Send(t.Context(), Refunds(t, 5, 1)...))
	for i, msg := range Take(t, first.Listen("wallet"), 5) {
		if i != 2 {
			msg.Ack()
		}
	}
	Must(t, first.Close())
	second := open()
	for i, msg := range Take(t, second.Listen("wallet"), 3) {
		if got, want := second.Event("wallet", msg).Position, int64(i+3); got != want {
			t.Errorf("position %d came again, want %d", got, want)
		}
	}
}

// CheckWindow checks that a subscription hands out a whole window unacknowledged, and the rest after that.
func CheckWindow(t *testing.T, edge Edge) {
	const rest = 100
	Must(t, edge.Send(t.Context(), Refunds(t, broker.Window+rest, 50)...))
	messages := edge.Listen("wallet")
	window := Take(t, messages, broker.Window)
	Must(t, edge.Ping(t.Context())) // time for any surplus to arrive
	if len(messages) > 0 {
		t.Errorf("%d messages came beyond the window", len(messages))
	}
	for _, msg := range window {
		msg.Ack()
	}
	Take(t, messages, rest)
}

// Benchmark measures a message's whole way: encoded, confirmed, delivered, decoded and acknowledged.
func Benchmark(b *testing.B, edge Edge) {
	batch, messages := Refunds(b, 1000, 1000), edge.Listen("wallet")
	for b.Loop() {
		Must(b, edge.Send(b.Context(), batch...))
		for _, msg := range Take(b, messages, len(batch)) {
			edge.Event("wallet", msg)
			msg.Ack()
		}
	}
	b.ReportMetric(float64(b.N*len(batch))/b.Elapsed().Seconds(), "messages/s")
}
