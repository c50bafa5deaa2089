package eventstore

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// An Event is a struct value that survives a round trip through JSON and is never changed
// once appended. Its type name is stored, so it must stay the same for ever.
// This is an alias, so that aggregates need not import the store.
type Event = interface{ EventType() string }

// An Upcaster is an event whose shape has changed. Other events have schema version 1.
type Upcaster interface {
	// SchemaVersion is stored with new events.
	SchemaVersion() int
	// Upcast turns a payload of the given version into one of the next.
	Upcast(version int, data []byte) ([]byte, error)
}

const (
	maxEventBytes = 8 << 20
	maxNameBytes  = 1024 // of a stream name or an id in the metadata; what an index can hold
)

func schemaVersion(event Event) int {
	if changed, ok := event.(Upcaster); ok {
		return changed.SchemaVersion()
	}
	return 1
}

// named returns the event among known that has the type name, or nil.
func named(known []Event, eventType string) Event {
	for _, event := range known {
		if event.EventType() == eventType {
			return event
		}
	}
	return nil
}

func typeNames(events []Event) []string {
	names := make([]string, len(events))
	for i, event := range events {
		names[i] = event.EventType()
	}
	return names
}

func encode(event Event) ([]byte, error) {
	data, err := json.Marshal(event)
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxEventBytes:
		return nil, fmt.Errorf("its %d bytes are over the limit of %d", len(data), maxEventBytes)
	case holdsNUL(data):
		return nil, errNUL
	}
	return data, nil
}

var errNUL = errors.New("it contains a NUL character, which Postgres cannot store")

func holdsNUL(data []byte) bool {
	nul := []byte(`\u0000`)
	return bytes.Contains(data, nul) && bytes.Contains(bytes.ReplaceAll(data, []byte(`\\`), []byte("/")), nul)
}

// Decode returns the record's event in its present shape. Its type must be among known.
func (r *Record) Decode(known ...Event) (Event, error) {
	like := named(known, r.Type)
	if like == nil {
		return nil, fmt.Errorf("event %d of %s has the unknown type %s", r.Version, r.Stream, r.Type)
	}
	if reflect.TypeOf(r.event) == reflect.TypeOf(like) {
		return r.event, nil
	}
	value := reflect.New(reflect.TypeOf(like))
	data, err := upcast(like, r.SchemaVersion, r.Data)
	if err == nil {
		err = json.Unmarshal(data, value.Interface())
	}
	if err != nil {
		return nil, fmt.Errorf("event %d of %s cannot be read as %s: %w", r.Version, r.Stream, r.Type, err)
	}
	return value.Elem().Interface().(Event), nil
}

func upcast(like Event, version int, data []byte) (_ []byte, err error) {
	present := schemaVersion(like)
	if version < 1 || version > present {
		return nil, fmt.Errorf("it has schema version %d, and this program knows 1 to %d", version, present)
	}
	for ; version < present && err == nil; version++ {
		data, err = like.(Upcaster).Upcast(version, data)
	}
	return data, err
}

func checkText(text string) error {
	switch {
	case strings.IndexByte(text, 0) >= 0:
		return errNUL
	case !utf8.ValidString(text):
		return errors.New("it is not valid UTF-8")
	}
	return nil
}

func checkName(what, name string) error {
	if len(name) > maxNameBytes {
		return fmt.Errorf("a %s of %d bytes is over the limit of %d", what, len(name), maxNameBytes)
	}
	if err := checkText(name); err != nil {
		return fmt.Errorf("%s %q: %w", what, name, err)
	}
	return nil
}
