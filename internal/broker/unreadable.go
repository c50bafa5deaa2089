package broker

import (
	"context"
	"encoding/json"
	"unicode/utf8"

	"github.com/ThreeDotsLabs/watermill/message"

	"example.com/till/eventstore"
)

const maxKeptBytes = 1 << 20

// A kept message is an unreadable one as its dead letter shows it.
type kept struct {
	ID      string           `json:"id"`
	Headers message.Metadata `json:"headers"`
	Text    string           `json:"body,omitzero"`
	Bytes   []byte           `json:"body_base64,omitzero"` // of a body that is no text
	Cut     int              `json:"bytes_cut_off,omitzero"`
}

func (c *Consumer) park(a arrival) error {
	body := a.Payload[:min(len(a.Payload), maxKeptBytes)]
	k := kept{ID: a.UUID, Headers: a.Metadata, Cut: len(a.Payload) - len(body)}
	if utf8.Valid(body) {
		k.Text = string(body)
	} else {
		k.Bytes = body
	}
	data, err := json.Marshal(k)
	if err == nil {
		err = c.Strays().Park(data, a.err)
	}
	if err == nil {
		c.logger.Error("parking an unreadable message", "error", a.err)
	}
	return err
}

// Unreadable are a consumer's dead letters that are no events.
type Unreadable struct {
	eventstore.Strays
	consumer *Consumer
}

// Unreadable returns the consumer's.
func (c *Consumer) Unreadable() Unreadable { return Unreadable{c.Strays(), c} }

// Retry reads a message again, which may succeed in a later release, and delivers its event.
func (u Unreadable) Retry(ctx context.Context, id int64) error {
	return u.Strays.Retry(ctx, id, func(data []byte) (string, *eventstore.Record, error) {
		var k kept
		if err := json.Unmarshal(data, &k); err != nil {
			return "", nil, err
		}
		msg := message.NewMessage(k.ID, append(k.Bytes, k.Text...))
		msg.Metadata = k.Headers
		event, err := u.consumer.read(msg)
		return event.Source, &event.Record, err
	})
}
