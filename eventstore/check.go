package eventstore

import (
	"context"

	"github.com/jackc/pgx/v5"
)

const maxSamples = 20

// Differences are the rows in which a live read model departs from its log.
type Differences struct {
	Count   int64
	Samples []Difference // the first few
}

// A Difference is a row, as Postgres prints it, that only one of the two tables has.
type Difference struct {
	Live bool // false for a row that the live table lacks
	Row  string
}

// Check computes a read model afresh and compares it with the live table, which it leaves alone.
func (s *Store) Check(ctx context.Context, name string, progress Progress) (found Differences, _ error) {
	r, err := s.beginRebuild(ctx, name, progress)
	if err != nil {
		return found, err
	}
	defer r.end()
	var position int64
	const selectPosition = `SELECT position FROM projections WHERE name = $1`
	if err := s.pool.QueryRow(ctx, selectPosition, name).Scan(&position); err != nil {
		return found, err
	}
	if err := r.fill(ctx, position); err != nil {
		return found, err
	}
	err = r.inScratch(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET TRANSACTION ISOLATION LEVEL REPEATABLE READ`); err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, selectPosition, name).Scan(&position); err != nil {
			return err
		}
		if _, err := r.fillWithin(ctx, tx, position); err != nil {
			return err
		}
		return r.compare(ctx, tx, &found)
	})
	return found, err
}

func (r *rebuild) compare(ctx context.Context, tx pgx.Tx, found *Differences) error {
	table := pgx.Identifier{r.Name}.Sanitize()
	rows, _ := tx.Query(ctx, `
		SELECT count(*) OVER (), sum(side) > 0, text
		FROM (SELECT (t.*)::text COLLATE "C", 1 FROM `+r.live+`.`+table+` t
		      UNION ALL SELECT (t.*)::text, -1 FROM `+r.scratch+`.`+table+` t) both_tables (text, side)
		GROUP BY text HAVING sum(side) <> 0 ORDER BY text LIMIT $1`, pgx.QueryExecModeExec, maxSamples)
	var d Difference
	_, err := pgx.ForEachRow(rows, []any{&found.Count, &d.Live, &d.Row}, func() error {
		found.Samples = append(found.Samples, d)
		return nil
	})
	return err
}
