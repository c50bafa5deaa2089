package audit

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	pageEvents = 2048
	pageBytes  = 4 << 20

	selectEvents = `SELECT position, version, recorded_at, schema_version, stream, type, causation_id, data FROM events `
)

// A cursor reads a log up to its cut, a page at a time. The log never changes there,
// so the cursor holds neither a snapshot nor a connection between pages.
type cursor struct {
	service string
	pool    *pgxpool.Pool
	query   func(after *event, limit int) (sql string, args []any)

	page  []*event
	last  *event
	limit int
	ended bool
}

// byPosition reads a whole log in the order in which it was written.
func (a *auditor) byPosition(service string) *cursor {
	return a.cursor(service, &event{}, func(after *event, limit int) (string, []any) {
		return `WHERE position > $1 AND position <= $2 ORDER BY position LIMIT $3`, []any{after.position, a.cuts[service].head, limit}
	})
}

// byStream reads the streams from one name on, and before another unless that is empty.
// The "+ 0" keeps the planner on the streams' index.
func (a *auditor) byStream(service, from, before string) *cursor {
	return a.cursor(service, &event{stream: from}, func(after *event, limit int) (string, []any) {
		where, args := `WHERE (stream, version) > ($1, $2) AND position + 0 <= $3`, []any{after.stream, after.version, a.cuts[service].head, limit}
		if before != "" {
			where, args = where+` AND stream < $5`, append(args, before)
		}
		return where + ` ORDER BY stream, version LIMIT $4`, args
	})
}

func (a *auditor) cursor(service string, start *event, query func(*event, int) (string, []any)) *cursor {
	return &cursor{service: service, pool: a.pools[service], query: query, last: start, limit: pageEvents}
}

// peek returns the next event, or nil at the end.
func (c *cursor) peek(ctx context.Context) (*event, error) {
	if len(c.page) == 0 && !c.ended {
		if err := c.fetch(ctx); err != nil {
			return nil, fmt.Errorf("reading the log of %s: %w", c.service, err)
		}
	}
	if len(c.page) == 0 {
		return nil, nil
	}
	return c.page[0], nil
}

func (c *cursor) advance() { c.page = c.page[1:] }

// fetch forbids sorting, because on a table without statistics
// the planner may choose to sort the rest of the log for every page.
func (c *cursor) fetch(ctx context.Context) error {
	var batch pgx.Batch
	sql, args := c.query(c.last, c.limit)
	batch.Queue(`SELECT set_config('enable_sort', 'off', true)`)
	batch.Queue(selectEvents+sql, args...).Query(c.fill)
	return c.pool.SendBatch(ctx, &batch).Close()
}

// fill cuts a page of large events short, and then asks for fewer next time.
func (c *cursor) fill(rows pgx.Rows) error {
	c.page = make([]*event, 0, c.limit)
	size := 0
	for size < pageBytes && rows.Next() {
		e := &event{service: c.service}
		var schemaVersion int16
		if err := rows.Scan(&e.position, &e.version, &e.recordedAt, &schemaVersion, &e.stream, &e.name, &e.cause, nil); err != nil {
			return err
		}
		data := rows.RawValues()[7]
		e.fault = e.decode(schemaVersion, data)
		c.page, c.last, size = append(c.page, e), e, size+len(data)
	}
	c.ended = size < pageBytes && len(c.page) < c.limit
	c.limit = min(2*len(c.page), pageEvents)
	return rows.Err()
}

// admit counts an event, and reports whether it can be read.
func (f *findings) admit(e *event) bool {
	f.report.Events++
	if e.fault != nil {
		f.blame(Unreadable, e, "cannot be read: %v", e.fault)
	}
	return e.fault == nil
}
