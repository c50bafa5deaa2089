package wire

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/till/aggregates/events"
	"example.com/till/eventstore"
	"example.com/till/internal/broker"
)

// Read returns the event of the given type that a body from a service that is not Till's stands for.
// It ignores fields that it does not know, and its error names the field that is wrong.
func Read(eventType string, body []byte) (broker.Event, error) {
	return read(eventType, body, answers[eventType].object)
}

// Known reports whether Till publishes the type of event.
func Known(eventType string) bool {
	_, like := published(eventType)
	return like != nil
}

func read(eventType string, body []byte, fill func([]byte, reflect.Value) error) (broker.Event, error) {
	source, like := published(eventType)
	if like == nil {
		return broker.Event{}, fmt.Errorf("%.100q is no type of Till's", eventType)
	}
	into := reflect.New(reflect.TypeOf(like)).Elem()
	if err := fill(body, into); err != nil {
		return broker.Event{}, fmt.Errorf("%s: %w", eventType, err)
	}
	event := into.Interface().(events.Event)
	data, err := json.Marshal(event)
	record := eventstore.Record{Type: eventType, SchemaVersion: 1, Data: data}
	if changed, ok := event.(eventstore.Upcaster); ok {
		record.SchemaVersion = changed.SchemaVersion()
	}
	record.Metadata.CorrelationID = Subject(event)
	return broker.Event{Source: source, Record: record}, err
}

func published(eventType string) (source string, like events.Event) {
	for source, all := range broker.Published {
		for _, like := range all {
			if like.EventType() == eventType {
				return source, like
			}
		}
	}
	return "", nil
}

var errMissing = errors.New("is missing")

// object fills a struct. A field that the log always stores is required, since its zero would be a guess.
func (t terms) object(text []byte, into reflect.Value) error {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(text, &members); err != nil {
		return fmt.Errorf("must be a JSON object: %w", err)
	}
	for i := range into.NumField() {
		stored, _, omissible := strings.Cut(into.Type().Field(i).Tag.Get("json"), ",")
		name := camel(stored)
		err := t.field(name, members[name], into.Field(i))
		if spared := omissible || slices.Contains(t.optional, name); err != nil && (!spared || err != errMissing) { //nolint:errorlint // a wrapped one is from a line
			return fmt.Errorf("%s %w", name, err)
		}
	}
	return nil
}

func (t terms) field(name string, text jsontext.Value, into reflect.Value) error {
	switch {
	case len(text) == 0 || text.Kind() == 'n':
		return errMissing
	case into.Kind() == reflect.Slice:
		return terms{}.lines(text, into)
	case into.Kind() == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	return t.scalar(name, text, into.Addr().Interface())
}

// lines refuses a SKU that comes twice, because each line is checked against the stock by itself.
func (t terms) lines(text jsontext.Value, into reflect.Value) error {
	var lines []jsontext.Value
	if json.Unmarshal(text, &lines) != nil || len(lines) > maxLines {
		return fmt.Errorf("must be a list of at most %d", maxLines)
	}
	if len(lines) == 0 {
		return errMissing
	}
	into.Set(reflect.MakeSlice(into.Type(), len(lines), len(lines)))
	seen := make(map[string]bool, len(lines))
	for i, line := range lines {
		if err := t.object(line, into.Index(i)); err != nil {
			return fmt.Errorf("[%d] %w", i, err)
		}
		sku := into.Index(i).FieldByName("SKU").String()
		if seen[sku] {
			return fmt.Errorf("[%d] repeats the sku %q", i, sku)
		}
		seen[sku] = true
	}
	return nil
}
