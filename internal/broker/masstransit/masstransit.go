// Package masstransit writes and reads Till's events in MassTransit's JSON envelope, so that
// services in other languages can take part. It does no I/O.
package masstransit

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/till/internal/broker"
	"example.com/till/internal/broker/wire"
)

const (
	// ContentType marks a body as an envelope.
	ContentType = "application/vnd.masstransit+json"
	// TypeKey is where a message's metadata holds "Namespace:Type", which is also its exchange.
	TypeKey = "type"

	urnPrefix = "urn:message:"
)

// A Format is the messages of one shop.
type Format struct {
	namespace string
	routes    []broker.Route
	carried   map[string]string // by "Namespace:Type", the stored type that it stands for, or ""
}

var dotted = regexp.MustCompile(`^[A-Za-z_][\w-]*(\.[\w-]+)*$`)

const maxNamespace = 200 // an exchange's name has at most 255 bytes

// New returns the format for a namespace such as "Shop.Contracts".
func New(namespace string, routes []broker.Route) (*Format, error) {
	if len(namespace) > maxNamespace || !dotted.MatchString(namespace) {
		return nil, fmt.Errorf("the namespace %q must be names joined by dots, such as Shop.Contracts, and at most %d characters", namespace, maxNamespace)
	}
	if strings.HasPrefix(namespace+".", "amq.") {
		return nil, errors.New("the namespace must not begin with amq, which RabbitMQ keeps for itself")
	}
	f := &Format{namespace: namespace, routes: routes}
	f.carried = map[string]string{f.qualified(statusType): "", f.qualified(assetsType): ""}
	for eventType := range mappings {
		f.carried[f.Carrier(eventType)] = eventType
	}
	return f, nil
}

func (f *Format) qualified(messageType string) string { return f.namespace + ":" + messageType }

// Types returns "Namespace:Type" for every type of message.
func (f *Format) Types() []string { return slices.Sorted(maps.Keys(f.carried)) }

// Carrier returns "Namespace:Type" of the messages that a type of stored event is read from.
func (f *Format) Carrier(eventType string) string { return f.qualified(mappings[eventType].carrier) }

// MassTransit throws on an id that is no GUID, so Till's own request id travels as a header.
type envelope struct {
	MessageID      string         `json:"messageId"`
	CorrelationID  string         `json:"correlationId,omitzero"`
	ConversationID string         `json:"conversationId,omitzero"`
	MessageType    [1]string      `json:"messageType"`
	Message        jsontext.Value `json:"message"`
	SentTime       time.Time      `json:"sentTime"`
	Headers        wire.Origin    `json:"headers"`
}

// Encode returns the messages that an event becomes. They are the same each time, byte for byte.
func (f *Format) Encode(e broker.Event) ([]*message.Message, error) {
	event, err := wire.Stored(e)
	if err != nil {
		return nil, err
	}
	var messages []*message.Message
	for _, p := range parts(event, e.Version) {
		msg, err := f.seal(e, wire.Text(event, "Order"), p)
		if err != nil {
			return nil, fmt.Errorf("write %s: %w", p.messageType, err)
		}
		messages = append(messages, msg)
	}
	return messages, nil
}

func (f *Format) seal(e broker.Event, order string, p part) (*message.Message, error) {
	body, err := wire.Write(p.body)
	if err != nil {
		return nil, err
	}
	id, name := wire.MessageID(e, p.messageType), f.qualified(p.messageType)
	payload, err := json.Marshal(envelope{
		MessageID: id, CorrelationID: order, ConversationID: order, MessageType: [1]string{urnPrefix + name},
		Message: body, SentTime: e.RecordedAt.UTC(), Headers: wire.OriginOf(e, wire.Message{ID: id, Type: urnPrefix + name, Body: body}),
	}, json.Deterministic(true), jsontext.PreserveRawStrings(true))
	msg := message.NewMessage(id, payload)
	msg.Metadata.Set(TypeKey, name)
	return msg, err
}

// Decode returns the event that a message stands for, or [broker.ErrNotNeeded].
func (f *Format) Decode(consumer string, msg *message.Message) (broker.Event, error) {
	var got received
	if err := json.Unmarshal(msg.Payload, &got); err != nil {
		return broker.Event{}, fmt.Errorf("the body is no MassTransit envelope: %w", err)
	}
	eventType, err := f.eventType(got.MessageType)
	if err != nil {
		return broker.Event{}, err
	}
	origin := got.origin()
	implied := origin != nil && origin.EventType() != eventType // the consumer gets that event's own carrier
	if implied || !wire.Hears(f.routes, consumer, eventType) {
		return broker.Event{}, broker.ErrNotNeeded
	}
	return origin.Read(eventType, got.Message)
}

// eventType picks Till's type from a list that also names a class's bases and interfaces.
func (f *Format) eventType(urns []string) (string, error) {
	found := map[string]bool{}
	var eventType string
	for _, urn := range urns {
		name, isURN := strings.CutPrefix(urn, urnPrefix)
		if carried, known := f.carried[name]; isURN && known {
			eventType, found[name] = carried, true
		}
	}
	if len(found) != 1 {
		return "", errors.New("messageType must name exactly one of Till's types, as " + urnPrefix + f.qualified("Type"))
	}
	return eventType, nil
}

// received is as much of an envelope as Till reads.
type received struct {
	MessageID   string         `json:"messageId"`
	MessageType []string       `json:"messageType"`
	Message     jsontext.Value `json:"message"`
	Headers     map[string]any `json:"headers"`
}

func (r received) origin() wire.Origin {
	texts := make(map[string]string, len(r.Headers))
	for name, header := range r.Headers {
		texts[name], _ = header.(string)
	}
	return wire.OriginIn(texts, wire.Message{ID: r.MessageID, Type: strings.Join(r.MessageType, " "), Body: r.Message})
}
