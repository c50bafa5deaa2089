package kafka

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ThreeDotsLabs/watermill/message"

	"example.com/till/internal/broker"
	"example.com/till/internal/broker/wire"
)

// A message's metadata is its record's headers, and its topic and key.
const (
	headerID   = "eventId"
	headerType = "eventType"
	topicKey   = "kafka.topic"
	recordKey  = "kafka.key"
)

// aggregates holds the types of event by the aggregate in whose stream they are published.
var aggregates = map[string][]string{
	"order": {
		"OrderSubmitted", "PaymentRequested", "ShipmentRequested", "CancellationRequested",
		"OrderCompleted", "OrderFailed", "ReleaseRequested", "RefundRequested",
	},
	"reservation": {"StockReserved", "StockReservationFailed", "StockReleased"},
	"payment":     {"PaymentProcessed", "PaymentFailed", "PaymentRefunded", "PaymentVoided", "GoodsReturned"},
	"sale":        {"HoldingSold"},
	"shipment":    {"ShipmentDispatched", "ShipmentFailed", "ShipmentCancelled"},
}

// topics returns those that hold a wanted type of event.
func (c cluster) topics(wanted func(eventType string) bool) (topics []string) {
	for aggregate, types := range aggregates {
		if slices.ContainsFunc(types, wanted) {
			topics = append(topics, c.prefix+aggregate+"-events")
		}
	}
	return topics
}

// Encode returns the one message that an event becomes.
func (t *transport) Encode(e broker.Event) ([]*message.Message, error) {
	event, err := wire.Stored(e)
	if err != nil {
		return nil, err
	}
	topics := t.topics(func(eventType string) bool { return eventType == e.Type })
	if len(topics) != 1 {
		return nil, fmt.Errorf("%s has no topic", e.Type)
	}
	body, err := wire.Write(event)
	if err != nil {
		return nil, err
	}
	msg := message.NewMessage(wire.MessageID(e, e.Type), []byte(body))
	msg.Metadata = message.Metadata{headerID: msg.UUID, headerType: e.Type, topicKey: topics[0], recordKey: wire.Subject(event)}
	maps.Copy(msg.Metadata, wire.OriginOf(e, essence(msg)))
	return []*message.Message{msg}, nil
}

// Decode returns the event that a message stands for, or [broker.ErrNotNeeded].
func (t *transport) Decode(consumer string, msg *message.Message) (broker.Event, error) {
	m := essence(msg)
	if !wire.Known(m.Type) {
		return broker.Event{}, fmt.Errorf("the header %s must name one of Till's types, not %.100q", headerType, m.Type)
	}
	if !wire.Hears(t.config.Routes, consumer, m.Type) {
		return broker.Event{}, broker.ErrNotNeeded
	}
	return wire.OriginIn(msg.Metadata, m).Read(m.Type, m.Body)
}

func essence(msg *message.Message) wire.Message {
	return wire.Message{ID: msg.UUID, Type: msg.Metadata.Get(headerType), Body: msg.Payload}
}
