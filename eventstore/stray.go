package eventstore

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"
)

// StrayType is the type of the record in a dead letter that holds no event.
const StrayType = "UnreadableMessage"

// Strays are the dead letters of an [Intake] that are no events. Unlike an event, one can be discarded.
type Strays struct{ relay *Relay }

// Strays returns the intake's.
func (in *Intake) Strays() Strays { return Strays{in.strays} }

// Name returns that of the intake.
func (s Strays) Name() string { return s.relay.name }

// Source returns the name of what the messages came over.
func (s Strays) Source() string { return s.relay.Source() }

// Park stores a message, which is given as JSON. Further copies of it wait behind the first.
func (s Strays) Park(message []byte, cause error) error {
	r := &Record{Type: StrayType, Data: message, RecordedAt: time.Now().UTC()}
	r.Metadata.CorrelationID = Hash(sha256.Sum256(message)).String()
	return pausedIfRewound(s.relay.submit(&delivery{relay: s.relay, records: []*Record{r}, failure: cause}))
}

// DeadLetters returns up to limit of them with ids above after, oldest first.
func (s Strays) DeadLetters(ctx context.Context, after int64, limit int) ([]DeadLetter, error) {
	return s.relay.DeadLetters(ctx, after, limit)
}

// Discard deletes a message and its copies, if they are still there.
func (s Strays) Discard(ctx context.Context, id int64) error {
	return s.relay.consumer.execLocked(ctx, "log", `
		DELETE FROM dead_letters
		WHERE relay = $1 AND correlation_id = (SELECT correlation_id FROM dead_letters WHERE relay = $1 AND id = $2)`, s.Name(), id)
}

// Retry has read make an event of a message. It then delivers that, and discards the message.
func (s Strays) Retry(ctx context.Context, id int64, read func(message []byte) (source string, _ *Record, _ error)) error {
	letters, err := s.relay.letters(ctx, `id = $2`, id)
	if err != nil {
		return err
	}
	if len(letters) == 0 {
		return ErrNoDeadLetter
	}
	source, r, err := read(letters[0].Record.Data)
	if err != nil {
		return fmt.Errorf("the message %w: %w", ErrFailedAgain, err)
	}
	switch err := s.relay.intake.relays[source].deliver([]*Record{r}, Mark{}); {
	case errors.Is(err, errRewind):
		return fmt.Errorf("%w: %w", ErrUnavailable, ErrPaused)
	case err != nil:
		return err
	}
	return s.Discard(ctx, id)
}
