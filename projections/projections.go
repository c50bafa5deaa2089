// Package projections holds the read models, one to a file with its table and its queries.
// Every query sees all that was committed to its service's log before it began.
// No decision about money or stock rests on one.
package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// A Ref is a row of a list whose items are read from their streams.
type Ref struct {
	ID       string
	Position int64 // where the list goes on from
}

// page selects up to limit rows of a query that lacks only its conditions and its order.
func page[Row any](
	ctx context.Context, store *eventstore.Store, p *eventstore.Projection, query string, where *database.Where, orderBy string, limit int,
) ([]Row, error) {
	sql := query + where.String() + " ORDER BY " + orderBy + " LIMIT " + where.Param(limit)
	return eventstore.Select(ctx, store, p, pgx.RowToStructByPos[Row], sql, where.Args...)
}

// changes holds one row for each key that a batch touches, so that a table row
// is written once however many events concern it.
type changes[Key comparable, Row any] struct {
	keys []Key
	rows []Row
	at   map[Key]int
}

func newChanges[Key comparable, Row any](expected int) changes[Key, Row] {
	return changes[Key, Row]{make([]Key, 0, expected), make([]Row, 0, expected), make(map[Key]int, expected)}
}

// of returns the key's row, which is valid until the next call.
func (c *changes[Key, Row]) of(key Key) *Row {
	i, seen := c.at[key]
	if !seen {
		i = len(c.rows)
		c.at[key], c.keys, c.rows = i, append(c.keys, key), append(c.rows, *new(Row))
	}
	return &c.rows[i]
}

func firstOrZero[Row any](rows []Row, err error) (first Row, _ error) {
	if len(rows) > 0 {
		first = rows[0]
	}
	return first, err
}
