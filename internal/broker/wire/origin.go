package wire

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/till/internal/broker"
)

// The headers that say where in Till's log a message comes from.
const (
	headerDigest      = "tillDigest"
	headerType        = "tillEventType"
	headerPosition    = "tillPosition"
	headerRecordedAt  = "tillRecordedAt"
	headerCorrelation = "tillCorrelationId"
	headerRequest     = "tillRequestId"
)

// An Origin is the headers of a message that Till has made. It is nil for any other.
type Origin map[string]string

// A Message is what any broker's message comes down to.
type Message struct {
	ID, Type string
	Body     []byte
}

func (m Message) digest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(slices.Concat([]byte(m.ID+" "+m.Type+" "), m.Body)))
}

// OriginOf returns the headers for one of the event's messages.
func OriginOf(e broker.Event, m Message) Origin {
	return Origin{
		headerDigest:      m.digest(),
		headerType:        e.Type,
		headerPosition:    strconv.FormatInt(e.Position, 10),
		headerRecordedAt:  e.RecordedAt.UTC().Format(time.RFC3339Nano),
		headerCorrelation: e.Metadata.CorrelationID,
		headerRequest:     e.Metadata.RequestID,
	}
}

// OriginIn finds the origin among a message's headers. Frameworks copy the headers of a message
// to those that answer it, so they count only on the very message that they were made for.
func OriginIn(headers map[string]string, m Message) Origin {
	if headers[headerDigest] != m.digest() {
		return nil
	}
	return headers
}

// EventType is the type of the stored event that the message was made of.
func (o Origin) EventType() string { return o[headerType] }

// Read returns the event that a message stands for. One of Till's own is not checked again:
// the log holds it, so to refuse it could only leave its order stuck.
func (o Origin) Read(eventType string, body []byte) (broker.Event, error) {
	if o == nil {
		return Read(eventType, body)
	}
	e, err := read(eventType, body, func(text []byte, into reflect.Value) error {
		return json.Unmarshal(text, into.Addr().Interface(), json.MatchCaseInsensitiveNames(true)) // which also ignores underscores
	})
	if err != nil {
		return e, err
	}
	var badPosition, badTime error
	e.Position, badPosition = strconv.ParseInt(o[headerPosition], 10, 64)
	e.RecordedAt, badTime = time.Parse(time.RFC3339Nano, o[headerRecordedAt])
	e.Metadata.CorrelationID, e.Metadata.RequestID = o[headerCorrelation], o[headerRequest]
	if err := errors.Join(badPosition, badTime); err != nil {
		return broker.Event{}, fmt.Errorf("the headers of Till are damaged: %w", err)
	}
	return e, nil
}
