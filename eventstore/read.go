package eventstore

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"strings"
	"time"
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
	// Through, if above 0, is the last position to look at.
	Through int64
	// Batch, if above 0, is the most records to yield at a time.
	Batch int
}

func (q *Query) selects(r *Record) bool {
	return (len(q.Types) == 0 || slices.Contains(q.Types, r.Type)) && strings.HasPrefix(r.Stream, q.Prefix)
}

func (q *Query) batch() int { return cmp.Or(max(q.Batch, 0), math.MaxInt32) }

func (q *Query) selectsAll() bool { return len(q.Types) == 0 && q.Prefix == "" }

// Read yields the selected records in order, a batch at a time, up to the head as of the call
// or, when following, for ever. It stops at the first error. It holds no connection
// between batches, so a slow reader delays nobody. The batches must not be changed.
func (s *Store) Read(ctx context.Context, q Query) iter.Seq2[[]Record, error] {
	q.After = max(q.After, 0)
	return func(yield func([]Record, error) bool) {
		head, err := s.Head(ctx)
		through := cmp.Or(q.Through, math.MaxInt64)
		for q := q; err == nil && q.After < through && (q.After < head || q.Follow); {
			if q.After >= head {
				head, err = s.await(ctx, q.After)
				continue
			}
			var p page
			if p, err = s.fetch(ctx, s.pool, q, min(head, through)); err == nil && len(p.records) > 0 && !yield(p.values(), nil) {
				return
			}
			q.After = p.through
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// Facts is Read for the types among known, one decoded event at a time.
func (s *Store) Facts(ctx context.Context, q Query, known ...Event) iter.Seq2[Fact, error] {
	q.Types = typeNames(known)
	return func(yield func(Fact, error) bool) {
		for records, err := range s.Read(ctx, q) {
			for i := 0; i < len(records) && err == nil; i++ {
				var event Event
				if event, err = records[i].Decode(known...); err == nil && !yield(Fact{&records[i], event}, nil) {
					return
				}
			}
			if err != nil {
				yield(Fact{}, err)
				return
			}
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

// ReadStream returns up to limit records of one stream, after a version.
// It returns fewer if they are large, but at least one if there is any.
func (s *Store) ReadStream(ctx context.Context, stream string, after int64, limit int) ([]Record, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+recordColumns+` FROM events WHERE stream = $1 AND version > $2 ORDER BY version LIMIT $3`,
		stream, after, limit)
	records, _, err := collectRecords(rows, nil)
	return records, s.classify(err)
}
