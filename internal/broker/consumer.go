package broker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"golang.org/x/sync/semaphore"

	"example.com/till/eventstore"
)

const (
	retryEvery = 250 * time.Millisecond
	// Of the messages that are decoded and not yet committed, which take several times their size.
	maxDecodedBytes = 8 << 20
)

var errCutOff = errors.New("the broker has ended the subscription")

// A Consumer hands a service's messages to its reactions, as many in one commit as are waiting.
// It acknowledges each only once it has had its effect or is a dead letter.
type Consumer struct {
	*eventstore.Intake
	transport Transport
	service   string
	logger    *slog.Logger
	failing   bool
}

// NewConsumer returns the consumer "broker-to-service". Its reactions are by source.
func NewConsumer(ctx context.Context, transport Transport, store *eventstore.Store, reactions map[string][]eventstore.Reaction, logger *slog.Logger) (*Consumer, error) {
	intake, err := eventstore.NewIntake(ctx, "broker", store, reactions)
	if err != nil {
		return nil, err
	}
	return &Consumer{Intake: intake, transport: transport, service: store.Name(), logger: logger.With("relay", intake.Name())}, nil
}

// Run consumes until ctx ends. An outage of the broker or the database is retried for ever.
func (c *Consumer) Run(ctx context.Context) {
	c.persist(ctx, func() error { return c.consume(ctx) })
}

// persist tries until it succeeds or ctx ends, and reports which. It logs the start and the end of an outage, not every try.
func (c *Consumer) persist(ctx context.Context, try func() error) bool {
	for {
		err := try()
		switch {
		case err == nil && c.failing:
			c.logger.Info("the relay is moving again")
			c.failing = false
		case err != nil && !c.failing && ctx.Err() == nil && !errors.Is(err, eventstore.ErrPaused):
			c.logger.Warn("the relay is waiting", "error", err)
			c.failing = true
		}
		if err == nil {
			return true
		}
		select {
		case <-time.After(retryEvery):
		case <-ctx.Done():
			return false
		}
	}
}

// An arrival is a message, and the event that it stands for or the reason why it has none.
type arrival struct {
	*message.Message
	event Event
	err   error
}

// consume lasts as long as one subscription does.
func (c *Consumer) consume(ctx context.Context) error {
	var reading sync.WaitGroup
	defer reading.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	messages, err := c.transport.Subscribe(ctx, c.service)
	if err != nil {
		return err
	}
	c.SetConnected(true)
	defer c.SetConnected(false)
	arrivals, room := make(chan arrival, Window), semaphore.NewWeighted(maxDecodedBytes)
	reading.Go(func() { c.readAll(ctx, messages, arrivals, room) })
	for first := range arrivals {
		batch := []arrival{first}
		for range len(arrivals) {
			batch = append(batch, <-arrivals)
		}
		if !c.settle(ctx, batch) {
			break
		}
		for _, a := range batch {
			room.Release(weigh(a.Message))
		}
	}
	return errCutOff
}

// readAll decodes the next batch while the last is being committed.
func (c *Consumer) readAll(ctx context.Context, messages <-chan *message.Message, arrivals chan<- arrival, room *semaphore.Weighted) {
	defer close(arrivals)
	for msg := range messages {
		if room.Acquire(ctx, weigh(msg)) != nil {
			return
		}
		event, err := c.read(msg)
		select {
		case arrivals <- arrival{msg, event, err}:
		case <-ctx.Done():
			return
		}
	}
}

func weigh(msg *message.Message) int64 { return min(int64(len(msg.Payload)), maxDecodedBytes) }

// read takes a panic for an unreadable message, which would otherwise come back after every restart.
func (c *Consumer) read(msg *message.Message) (event Event, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	switch event, err = c.transport.Decode(c.service, msg); {
	case err != nil:
		return event, err
	case !c.Hears(event.Source, event.Type):
		return event, ErrNotNeeded
	}
	return event, event.Check()
}

// settle stores the outcome of each message and then acknowledges all, unless ctx ends first.
func (c *Consumer) settle(ctx context.Context, batch []arrival) bool {
	events := map[string][]*eventstore.Record{}
	for i, a := range batch {
		switch {
		case a.err == nil:
			events[a.event.Source] = append(events[a.event.Source], &batch[i].event.Record)
		case errors.Is(a.err, ErrNotNeeded):
		case !c.persist(ctx, func() error { return c.park(a) }):
			return false
		}
	}
	if !c.persist(ctx, func() error { return c.Deliver(ctx, events) }) {
		return false
	}
	for _, a := range batch {
		a.Ack()
	}
	return true
}
