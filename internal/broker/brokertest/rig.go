package brokertest

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/google/go-cmp/cmp"

	"example.com/till/eventstore"
	"example.com/till/internal/broker"
)

const (
	patience     = time.Minute // for what must come about
	refusalLimit = time.Second // for what must not
	retryEvery   = 50 * time.Millisecond
)

// A rig is one test's hold on the broker.
type rig struct {
	*testing.T
	owner  *testing.T // of the server, which outlives this test
	open   broker.Opener
	server Server
}

func (r rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// persist tries as the forwarder and the consumer do.
func (r rig) persist(try func() error) {
	r.Helper()
	deadline := time.Now().Add(patience)
	err := try()
	for tick := time.Tick(retryEvery); err != nil && time.Now().Before(deadline); err = try() {
		<-tick
	}
	r.must(err)
}

func (r rig) transport() broker.Transport {
	r.Helper()
	transport, err := r.open(broker.Config{URL: r.server.URL(), Namespace: "Till.Test", Routes: Routes, Logger: slog.New(slog.DiscardHandler)})
	r.must(err)
	r.Cleanup(func() { _ = transport.Close() }) // some tests have closed it
	return transport
}

func (r rig) encode(transport broker.Transport, event broker.Event) []*message.Message {
	r.Helper()
	messages, err := transport.Encode(event)
	r.must(err)
	if len(messages) == 0 {
		r.Fatalf("no message stands for %s", event.Type)
	}
	return messages
}

func (r rig) send(ctx context.Context, transport broker.Transport, events []broker.Event) error {
	r.Helper()
	var batch []*message.Message
	for _, event := range events {
		batch = append(batch, r.encode(transport, event)...)
	}
	batch[0].SetContext(ctx)
	return transport.Publish(events[0].Source, batch...)
}

func (r rig) publish(transport broker.Transport, events ...broker.Event) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	r.persist(func() error { return r.send(ctx, transport, events) })
}

// A subscription is a consumer's, with the messages that it has not acknowledged.
type subscription struct {
	rig
	transport broker.Transport
	consumer  string
	ctx       context.Context
	end       context.CancelFunc
	messages  <-chan *message.Message
	held      []*message.Message
}

func (r rig) subscribe(transport broker.Transport, consumer string) *subscription {
	s := &subscription{rig: r, transport: transport, consumer: consumer}
	s.ctx, s.end = context.WithTimeout(r.Context(), patience)
	r.Cleanup(s.end)
	return s
}

// take waits for the events, in any order, and passes over those of other tests.
func (s *subscription) take(events ...broker.Event) *subscription {
	s.Helper()
	missing := map[int64]broker.Event{}
	for _, event := range events {
		missing[event.Position] = event
	}
	for len(missing) > 0 {
		msg := s.next(len(missing))
		s.held = append(s.held, msg)
		got, err := s.transport.Decode(s.consumer, msg.Copy()) // which is what a dead letter keeps
		if errors.Is(err, broker.ErrNotNeeded) {
			continue
		}
		s.must(err)
		if want, wanted := missing[got.Position]; wanted {
			if diff := cmp.Diff(s.kept(want), s.kept(got)); diff != "" {
				s.Fatalf("%s reaches %s changed (-sent +received):\n%s", want.Type, s.consumer, diff)
			}
			delete(missing, got.Position)
		}
	}
	return s
}

func (s *subscription) next(missing int) *message.Message {
	s.Helper()
	for {
		if s.messages == nil {
			s.persist(func() (err error) { s.messages, err = s.transport.Subscribe(s.ctx, s.consumer); return err })
		}
		select {
		case msg, open := <-s.messages:
			if open {
				return msg
			}
			s.messages = nil
		case <-s.ctx.Done():
		}
		if s.ctx.Err() != nil {
			s.Fatalf("%d events have not reached %s", missing, s.consumer)
		}
	}
}

func (s *subscription) ack() {
	for _, msg := range s.held {
		msg.Ack()
	}
}

// kept is what the wire must keep of an event.
type kept struct {
	Source, Correlation, Request string
	RecordedAt                   time.Time
	Event                        eventstore.Event
}

func (r rig) kept(e broker.Event) kept {
	r.Helper()
	event, err := e.Decode(broker.Published[e.Source]...)
	r.must(err)
	return kept{e.Source, e.Metadata.CorrelationID, e.Metadata.RequestID, e.RecordedAt, event}
}
