package eventstore

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/database"
)

// Notes are named texts that belong to a stream but are kept out of its events,
// so that they can be erased: addresses, names, free text.
type Notes map[string]string

type noteRow struct {
	Stream string `json:"stream"`
	Name   string `json:"name"`
	Owner  string `json:"owner"`
	Value  string `json:"value"`
}

// Note stores notes together with the decision's events, until their owner is erased.
// Empty ones are left out, and a stream keeps its first note of each name.
func (s Stream[S]) Note(owner string, notes Notes) {
	s.tx.mustBeDeciding()
	for name, value := range notes {
		if err := cmp.Or(checkName("name", name), checkName("owner", owner), checkText(value)); err != nil {
			s.tx.err = cmp.Or(s.tx.err, fmt.Errorf("the note %q cannot be stored: %w", name, err))
		} else if b := s.tx.batch; value != "" {
			b.extras.Notes = append(b.extras.Notes, noteRow{s.slot.stream, name, owner, value})
			b.weight += 2 * len(value)
		}
	}
}

// Notes returns the notes of each id's stream, in order.
func (a *Aggregate[S]) Notes(ctx context.Context, store *Store, ids ...string) ([]Notes, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, _ := store.pool.Query(ctx, `
		SELECT wanted.n, found.* FROM unnest($1::text[]) WITH ORDINALITY wanted (stream, n),
		LATERAL (SELECT name, value FROM notes WHERE stream = wanted.stream OFFSET 0) found`,
		database.Column(ids, func(id *string) string { return a.Stream(*id) }))
	notes := make([]Notes, len(ids))
	var n int
	var name, value string
	_, err := pgx.ForEachRow(rows, []any{&n, &name, &value}, func() error {
		if notes[n-1] == nil {
			notes[n-1] = Notes{}
		}
		notes[n-1][name] = value
		return nil
	})
	return notes, store.classify(err)
}

// Erase deletes an owner's notes, and keeps out any that commands still bring.
func (s *Store) Erase(ctx context.Context, owner string) error {
	return s.execLocked(ctx, "log", `
		WITH barred AS (INSERT INTO erased_owners VALUES ($1) ON CONFLICT DO NOTHING)
		DELETE FROM notes WHERE owner = $1`, owner)
}
