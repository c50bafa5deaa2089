// Package wire is what all brokers' edges have in common: an event's body as other systems see it,
// the ids of its messages, and the keeping of connections and acknowledgements. A body is the
// stored event with its names in camelCase. One that another program wrote is checked field by field.
package wire

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"example.com/till/aggregates/events"
	"example.com/till/internal/broker"
)

// MessageID returns the GUID of the event's message of the given type. The hash tells apart
// the events that two shops, or a log before and after a restore, have at one position.
func MessageID(e broker.Event, messageType string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, fmt.Appendf(nil, "till:%s:%d:%x:%s", e.Source, e.Position, e.Hash[:], messageType)).String()
}

// Stored returns the value that a published event holds.
func Stored(e broker.Event) (events.Event, error) { return e.Decode(broker.Published[e.Source]...) }

// Text returns the event's string field of the given name, or "" if it has none.
func Text(event events.Event, field string) string {
	if text := reflect.ValueOf(event).FieldByName(field); text.IsValid() {
		return text.String()
	}
	return ""
}

// Subject returns the id of the event's order or, where there is none, of its customer.
func Subject(event events.Event) string { return cmp.Or(Text(event, "Order"), Text(event, "Customer")) }

// Hears reports whether one of the routes takes the type of event to the consumer.
func Hears(routes []broker.Route, consumer, eventType string) bool {
	return slices.ContainsFunc(routes, func(r broker.Route) bool {
		return r.Consumer == consumer && slices.Contains(r.Types, eventType)
	})
}

// Write returns the value's JSON, with every name in camelCase.
func Write(body any) (jsontext.Value, error) {
	stored, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	written, copied := make([]byte, 0, len(stored)), 0
	for in := jsontext.NewDecoder(bytes.NewBuffer(stored)); ; {
		if _, err := in.ReadToken(); errors.Is(err, io.EOF) {
			return append(written, stored[copied:]...), nil
		} else if err != nil {
			return nil, err
		}
		if kind, tokens := in.StackIndex(in.StackDepth()); kind == '{' && tokens%2 == 1 { // a name, which needs no escapes
			end := int(in.InputOffset())
			start := bytes.LastIndexByte(stored[:end-1], '"')
			written, copied = append(append(written, stored[copied:start]...), camel(string(stored[start:end]))...), end
		}
	}
}

func camel(name string) string {
	first, rest, found := strings.Cut(name, "_")
	if !found {
		return name
	}
	return first + strings.ToUpper(rest[:1]) + camel(rest[1:])
}
