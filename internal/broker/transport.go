// Package broker carries the services' events over a message broker, to the same reactions that
// the relays feed on Postgres. The log stays the outbox, so the broker may be down for any time,
// and may repeat and reorder messages. It must only keep what it has confirmed.
package broker

import (
	"context"
	"errors"
	"log/slog"

	"github.com/ThreeDotsLabs/watermill/message"

	"example.com/till/eventstore"
)

// Window is how many unacknowledged messages a subscription hands out.
const Window = 2048

// A Transport is the edge of one kind of broker. It is safe for concurrent use, and it
// reconnects by itself. Package brokertest checks all that is promised here.
type Transport interface {
	// Publish takes a source's name as its topic, and messages that Encode made of that source's
	// events, of any types. It returns nil only once the broker has confirmed all of them as durable,
	// and waits for that once, not for each. Before it sends, every route's queue or group exists,
	// so nothing is lost to a consumer that has never started. It fails if the broker is down,
	// or when the first message's context ends; any part of the batch may then have been sent.
	message.Publisher

	// Subscribe takes a consumer's name as its topic, and delivers at least once all that its routes
	// ask for; subscriptions of one name share the messages. It hands out up to [Window] messages
	// without waiting for an Ack, so that the consumer can commit them together. The consumer acknowledges
	// them in the order of delivery, each only after its database has committed, and never calls Nack.
	// Whatever is unacknowledged when the context ends or the connection breaks is delivered again.
	// If the broker is down, Subscribe may fail or close its channel, and is then called again.
	message.Subscriber

	// Encode returns the messages that stand for an event, which is of a type in [Published].
	// Their ids are the same each time.
	Encode(Event) ([]*message.Message, error)

	// Decode returns the event that a message to the consumer stands for. Of the messages of one
	// event, exactly one gives it to each consumer whose routes name its type. For any other well-formed
	// message the error is [ErrNotNeeded], and every other error means that the message is unreadable.
	// It reads only UUID, Metadata and Payload, which are what a dead letter keeps, and does no I/O.
	Decode(consumer string, msg *message.Message) (Event, error)

	// Ping returns an error, with no password in it, unless the broker answers.
	Ping(context.Context) error
}

// ErrNotNeeded means that a message is well formed, but that its consumer has no reaction to it.
var ErrNotNeeded = errors.New("the consumer does not need this message")

// An Event is a record of a service's log.
//
// The wire keeps Source, Position, Type, RecordedAt, the correlation and request ids, and the event
// that Data and SchemaVersion decode to. It may drop the rest. In an event from a service that is
// not Till's, Source is the service that it stands in for, Position is 0, and the correlation id
// is the order's id.
type Event struct {
	Source string
	eventstore.Record
}

// A Route is the types of event that one service hears from another.
type Route struct {
	Source, Consumer string
	Types            []string
}

// Config is what a transport is opened with.
type Config struct {
	URL string
	// Namespace keeps shops on one broker apart, where the broker's conventions have a place for it.
	Namespace string
	// Routes are those of the whole shop, whichever services this process runs.
	// There are none if the broker only receives events for other systems.
	Routes []Route
	Logger *slog.Logger
}

// An Opener makes a transport, which the caller must close. It fails only for wrong settings:
// it does not connect, because a shop must start while its broker is down.
type Opener func(Config) (Transport, error)
