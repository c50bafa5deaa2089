package eventstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"
)

// A BreakError names the first place where a log is not as it was written.
type BreakError struct {
	Log      string
	Position int64
	Problem  string
}

func (e *BreakError) Error() string {
	return fmt.Sprintf("event %d of the %s log %s", e.Position, e.Log, e.Problem)
}

// Verify walks the stored hash chain, and returns its head or a [*BreakError].
// A chain that was cut short or recomputed is whole: only [Store.Holds] can show that.
func (s *Store) Verify(ctx context.Context) (Mark, error) {
	var head logHead
	var first int64
	if err := head.scan(s.pool.QueryRow(ctx, selectHead, 0)); err != nil {
		return Mark{}, err
	}
	if err := s.pool.QueryRow(ctx, `SELECT coalesce((SELECT position FROM events ORDER BY position LIMIT 1), 1)`).Scan(&first); err != nil {
		return Mark{}, err
	}
	if first < 1 {
		return Mark{}, &BreakError{s.name, first, "was put before the first"}
	}
	// Each half starts from the stored hash that the half before it proves.
	var halves sync.WaitGroup
	var errs [2]error
	bounds := [...]int64{0, head.Position / 2, head.Position}
	for i := range errs {
		halves.Go(func() { errs[i] = s.verifySpan(ctx, bounds[i], bounds[i+1]) })
	}
	halves.Wait()
	return head.Mark, cmp.Or(errs[0], errs[1])
}

func (s *Store) verifySpan(ctx context.Context, after, through int64) error {
	last := Mark{Position: after}
	if err := s.pool.QueryRow(ctx, `SELECT (SELECT hash FROM events WHERE position = $1)`, after).Scan(&last.Hash); err != nil {
		return err
	}
	for last.Position < through {
		end := min(last.Position+8*maxPageSpan, through) // a snapshot at a time, to let vacuum work
		rows, _ := s.pool.Query(ctx, `SELECT `+recordColumns+` FROM events WHERE position > $1 AND position <= $2 ORDER BY position`, last.Position, end)
		var broken error
		err := eachRecord(rows, func(r *Record) bool {
			if r.Position == last.Position+1 && r.chain(last.Hash) != r.Hash {
				broken = &BreakError{s.name, r.Position, fmt.Sprintf("has been altered (version %d of %q)", r.Version, r.Stream)}
			}
			if broken != nil || r.Position != last.Position+1 {
				return false
			}
			last = r.mark()
			return true
		})
		if err = cmp.Or(broken, err); err != nil {
			return err
		}
		if last.Position < end {
			return &BreakError{s.name, last.Position + 1, "is missing"}
		}
	}
	return nil
}

// Holds returns a [*BreakError] unless the log has the mark, of which the witness knows.
func (s *Store) Holds(ctx context.Context, m Mark, witness string) error {
	var head logHead
	switch err := head.scan(s.pool.QueryRow(ctx, selectHead, m.Position)); {
	case err != nil:
		return err
	case head.Position < m.Position:
		return &BreakError{s.name, head.Position + 1, fmt.Sprintf("is missing: %s has seen %d events", witness, m.Position)}
	case m.Position > 0 && m.Hash != (Hash{}) && head.probed != m.Hash:
		return &BreakError{s.name, m.Position, "is not the one that " + witness + " has seen: it or an earlier one was changed"}
	}
	return nil
}

// VerifyConsumers checks that the log reaches the checkpoints that these stores, and its own
// read models, have in it.
func (s *Store) VerifyConsumers(ctx context.Context, consumers ...*Store) error {
	var errs []error
	check := func(db *Store, sql string, args ...any) {
		rows, _ := db.pool.Query(ctx, sql, args...)
		witnesses, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
			Name string
			Mark
		}])
		errs = append(errs, err)
		for _, w := range witnesses {
			errs = append(errs, s.Holds(ctx, w.Mark, w.Name))
		}
	}
	for _, consumer := range consumers {
		check(consumer, `SELECT 'the relay ' || name, position, hash FROM checkpoints WHERE name = $1`, relayName(s.name, consumer.name))
	}
	check(s, `SELECT 'the read model ' || name, position, NULL::bytea FROM projections ORDER BY name`)
	return errors.Join(errs...)
}
