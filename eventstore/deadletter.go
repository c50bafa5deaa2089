package eventstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrNoDeadLetter means that the relay has no dead letter with that id, or no longer.
var ErrNoDeadLetter = errors.New("no such dead letter")

const alreadyRetried = "P0002" // raised by append_batch

// ErrFailedAgain means that a retried event is still a dead letter.
var ErrFailedAgain = errors.New("failed again")

// A DeadLetter is a relayed event that failed five times. It can be retried but not discarded.
type DeadLetter struct {
	ID       int64
	Record   Record
	Error    string
	ParkedAt time.Time
	// Waiting counts the later events of its correlation id, which are held behind it.
	Waiting int
}

// DeadLetters returns up to limit of the relay's dead letters with ids above after, oldest first.
func (r *Relay) DeadLetters(ctx context.Context, after int64, limit int) ([]DeadLetter, error) {
	return r.letters(ctx, `id > $2 ORDER BY id LIMIT $3`, after, limit)
}

// letters selects among the first letters of each correlation id.
func (r *Relay) letters(ctx context.Context, condition string, args ...any) ([]DeadLetter, error) {
	rows, _ := r.consumer.pool.Query(ctx, `
		SELECT id, record, error, parked_at, (SELECT count(*) - 1 FROM dead_letters WHERE relay = d.relay AND correlation_id = d.correlation_id)
		FROM dead_letters d
		WHERE relay = $1 AND id = (SELECT id FROM dead_letters WHERE relay = d.relay AND correlation_id = d.correlation_id ORDER BY id LIMIT 1)
		AND `+condition, append([]any{r.name}, args...)...)
	letters, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (letter DeadLetter, err error) {
		var record []byte
		if err := row.Scan(&letter.ID, &record, &letter.Error, &letter.ParkedAt, &letter.Waiting); err != nil {
			return letter, err
		}
		letter.ParkedAt = letter.ParkedAt.UTC()
		return letter, json.Unmarshal(record, &letter.Record)
	})
	return letters, r.consumer.classify(err)
}

// Retry delivers a dead letter again and then, in order, the events that wait behind it.
// If one of them fails, it is the dead letter from then on, and Retry returns its error.
func (r *Relay) Retry(ctx context.Context, id int64) error {
	letters, err := r.letters(ctx, `id = $2`, id)
	if err == nil && len(letters) == 0 {
		return ErrNoDeadLetter
	}
	for err == nil && len(letters) > 0 {
		if err = r.retry(ctx, letters[0]); err == nil {
			letters, err = r.letters(ctx, `correlation_id = $2 ORDER BY id LIMIT 1`, letters[0].Record.Metadata.CorrelationID)
		}
	}
	return err
}

func (r *Relay) retry(ctx context.Context, letter DeadLetter) error {
	err := r.submit(&delivery{relay: r, records: []*Record{&letter.Record}, letter: letter.ID})
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == alreadyRetried {
		return nil
	}
	if !isOwnFault(err) {
		return err
	}
	saved, unsaved := r.consumer.pool.Exec(ctx, `UPDATE dead_letters SET error = $2 WHERE id = $1`, letter.ID, storable(err.Error()))
	if unsaved == nil && saved.RowsAffected() == 0 { // another retry got there first
		return nil
	}
	return errors.Join(fmt.Errorf("event %d of %s %w: %w", letter.Record.Position, r.from, ErrFailedAgain, err), unsaved)
}
