package eventstore

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A StreamHead is a stream and how many events it has.
type StreamHead struct {
	Stream  string `json:"stream"`
	Version int64  `json:"version"`
}

// Streams lists streams by name, after one. It hops through the index from each to the next,
// so a page costs the same however long they are.
func (s *Store) Streams(ctx context.Context, prefix, after string, limit int) ([]StreamHead, error) {
	rows, _ := s.pool.Query(ctx, `
		WITH RECURSIVE names (stream) AS (
			(SELECT stream FROM events WHERE stream >= $1 AND stream > $2 ORDER BY stream LIMIT 1)
			UNION ALL
			SELECT (SELECT stream FROM events WHERE stream > names.stream ORDER BY stream LIMIT 1) FROM names WHERE starts_with(stream, $1))
		SELECT stream, (SELECT version FROM events WHERE stream = names.stream ORDER BY version DESC LIMIT 1)
		FROM names WHERE starts_with(stream, $1) LIMIT $3`, prefix, after, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[StreamHead])
}

// VersionAt returns the version that a stream had at a position of the log.
func (s *Store) VersionAt(ctx context.Context, stream string, position int64) (version int64, err error) {
	err = s.pool.QueryRow(ctx, `
		WITH RECURSIVE search (low, high) AS (
			SELECT 0::bigint, coalesce((SELECT version FROM events WHERE stream = $1 ORDER BY version DESC LIMIT 1), 0)
			UNION ALL
			SELECT CASE WHEN early THEN middle ELSE low END, CASE WHEN early THEN high ELSE middle - 1 END
			FROM search, LATERAL (SELECT (low + high + 1) / 2) m (middle),
			     LATERAL (SELECT position <= $2 FROM events WHERE stream = $1 AND version = middle LIMIT 1) e (early)
			WHERE low < high)
		SELECT max(low) FROM search`, stream, position).Scan(&version)
	return version, err
}

// Trail returns, in order, a stream's events and those that directly follow each of them with its
// correlation id. A command's events are consecutive, so this finds all that the commands which
// began with the stream appended elsewhere, and needs no index.
func (s *Store) Trail(ctx context.Context, stream string) ([]Record, error) {
	rows, _ := s.pool.Query(ctx, `
		WITH RECURSIVE trail (at, id) AS (
			SELECT position, correlation_id FROM events WHERE stream = $1
			UNION
			SELECT at + 1, id FROM trail WHERE id = (SELECT correlation_id FROM events WHERE position = at + 1))
		SELECT `+recordColumns+` FROM events WHERE position = ANY (ARRAY(SELECT at FROM trail)) ORDER BY position`, stream)
	var records []Record
	err := eachRecord(rows, func(r *Record) bool {
		records = append(records, *r)
		return true
	})
	return records, err
}

// An AnyAggregate is an [Aggregate] of any state, for tools that show them all.
type AnyAggregate interface {
	// Owns reports whether the stream is one of the aggregate's.
	Owns(stream string) bool
	// StateAt returns the state after the stream's first events, and how many it has folded.
	StateAt(ctx context.Context, store *Store, stream string, version int64) (any, int64, error)
}

// Owns reports whether the stream is one of the aggregate's.
func (a *Aggregate[S]) Owns(stream string) bool { return strings.HasPrefix(stream, a.Stream("")) }

// StateAt returns the state after the stream's events up to a version, and how many those are.
func (a *Aggregate[S]) StateAt(ctx context.Context, store *Store, stream string, version int64) (any, int64, error) {
	s := newSlot(a, stream)
	if err := loadSnapshotUpTo(ctx, store.pool, s, version); err != nil {
		return nil, 0, err
	}
	for s.version < version && s.err == nil {
		records, err := store.ReadStream(ctx, stream, s.version, int(min(version-s.version, maxPageSpan)))
		if err != nil || len(records) == 0 {
			return s.state, s.version, err
		}
		for i := range records {
			s.replay(&records[i])
		}
	}
	return s.state, s.version, s.err
}
