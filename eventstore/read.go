package eventstore

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"example.com/till/internal/database"
)

const (
	maxPageSpan   = 8192 // positions
	maxPageWeight = 8 << 20
	readTimeout   = 15 * time.Second
)

// lastPosition avoids max(), whose plan for a table of a few rows reads the whole index.
const lastPosition = `coalesce((SELECT position FROM events ORDER BY position DESC LIMIT 1), 0)`

// A Query selects records of a log.
type Query struct {
	After  int64    // a position
	Types  []string // all, if empty
	Prefix string   // of the stream's name
	Follow bool     // go on with new events until the context ends
}

func (q *Query) selects(r *Record) bool {
	return (len(q.Types) == 0 || slices.Contains(q.Types, r.Type)) && strings.HasPrefix(r.Stream, q.Prefix)
}

func (q *Query) selectsAll() bool { return len(q.Types) == 0 && q.Prefix == "" }

// Read yields the selected records in order, a batch at a time, up to the head as of the call
// or, when following, for ever. It stops at the first error. It holds no connection
// between batches, so a slow reader delays nobody. The batches must not be changed.
func (s *Store) Read(ctx context.Context, q Query) iter.Seq2[[]Record, error] {
	q.After = max(q.After, 0)
	return func(yield func([]Record, error) bool) {
		head, err := s.Head(ctx)
		for q := q; err == nil && (q.After < head || q.Follow); {
			if q.After >= head {
				head, err = s.await(ctx, q.After)
				continue
			}
			var p page
			if p, err = s.fetch(ctx, s.pool, q, head); err == nil && len(p.records) > 0 && !yield(p.values(), nil) {
				return
			}
			q.After = p.through
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// await returns the head once it is known to be beyond position.
func (s *Store) await(ctx context.Context, position int64) (int64, error) {
	for {
		reach, changed := s.tail.watch()
		if reach.head > position {
			return reach.head, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-s.writer.stopped:
			return 0, errClosed
		}
	}
}

// A page is the selected records up to a position.
type page struct {
	records []*Record
	through int64
}

func (p page) values() []Record {
	return database.Column(p.records, func(r **Record) Record { return **r })
}

// fetch is the one way in which anything follows the log. It returns the next page of q,
// going no further than head, which must be committed and beyond q.After.
func (s *Store) fetch(ctx context.Context, db querier, q Query, head int64) (page, error) {
	if chunks := s.tail.after(q.After); chunks != nil {
		return pageOf(chunks, &q, head), nil
	}
	records, through, err := s.fetchStored(ctx, db, &q, head)
	if err != nil || len(records) == 0 && !q.selectsAll() {
		return page{through: through}, s.classify(err)
	}
	if q.selectsAll() {
		if int64(len(records)) != through-q.After {
			return page{}, fmt.Errorf("the %s log lacks events between positions %d and %d", s.name, q.After+1, through)
		}
		if through > s.tail.head()-maxPageSpan { // other followers will want these too
			s.tail.add(records, false)
		}
	}
	return page{database.Column(records, func(r *Record) *Record { return r }), through}, nil
}

func pageOf(chunks [][]Record, q *Query, head int64) (p page) {
	for _, chunk := range chunks {
		for i := 0; i < len(chunk) && chunk[i].Position <= head; i++ {
			if p.through = chunk[i].Position; q.selects(&chunk[i]) {
				p.records = append(p.records, &chunk[i])
			}
		}
	}
	return p
}

// fetchStored bounds a page in bytes as well as rows. The rows beyond the bound are sent
// for nothing, so after large events it asks for fewer.
func (s *Store) fetchStored(ctx context.Context, db querier, q *Query, head int64) (records []Record, through int64, _ error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	span := s.pageSpan.Load()
	if through = min(q.After+span, head); q.Prefix == "" {
		records = make([]Record, 0, through-q.After)
	}
	rows, _ := db.Query(ctx, `SELECT `+recordColumns+` FROM events
		WHERE position > $1 AND position <= $2 AND (coalesce(cardinality($3::text[]), 0) = 0 OR type = ANY ($3)) AND starts_with(stream, $4)
		ORDER BY position`, q.After, through, q.Types, q.Prefix)
	weight := 0
	err := eachRecord(rows, func(r *Record) bool {
		records, weight = append(records, *r), weight+r.weight()
		return weight < maxPageWeight
	})
	if weight >= maxPageWeight {
		through = records[len(records)-1].Position
		s.pageSpan.Store(max(1, (through-q.After)*3/4))
	} else if weight < maxPageWeight/2 && through-q.After == span {
		s.pageSpan.Store(min(2*span, maxPageSpan))
	}
	return records, through, err
}

// ReadStream returns up to limit records of one stream, after a version.
// It returns fewer if they are large, but at least one if there is any.
func (s *Store) ReadStream(ctx context.Context, stream string, after int64, limit int) ([]Record, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+recordColumns+` FROM events WHERE stream = $1 AND version > $2 ORDER BY version LIMIT $3`,
		stream, after, limit)
	var records []Record
	weight := 0
	err := eachRecord(rows, func(r *Record) bool {
		records, weight = append(records, *r), weight+r.weight()
		return weight < maxPageWeight
	})
	return records, s.classify(err)
}

// PositionBefore returns the last position recorded before t, or 0.
// Times never decrease within a log, so it bisects and needs no index.
func (s *Store) PositionBefore(ctx context.Context, t time.Time) (position int64, err error) {
	err = s.pool.QueryRow(ctx, `
		WITH RECURSIVE search (low, high) AS (
			SELECT 0::bigint, `+lastPosition+`
			UNION ALL
			SELECT CASE WHEN early THEN middle ELSE low END, CASE WHEN early THEN high ELSE middle - 1 END
			FROM search, LATERAL (SELECT (low + high + 1) / 2) m (middle),
			     LATERAL (SELECT recorded_at < $1 FROM events WHERE position = middle LIMIT 1) e (early)
			WHERE low < high)
		SELECT max(low) FROM search`, t.Add(time.Microsecond-1).Truncate(time.Microsecond)).Scan(&position)
	return position, s.classify(err)
}
