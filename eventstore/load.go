package eventstore

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// A querier is a pool, a connection or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// load brings new slots up to date. A stream that cannot be folded says so in its own slot.
func load(ctx context.Context, db querier, slots []*slot) error {
	if len(slots) == 0 {
		return nil
	}
	if err := loadSnapshots(ctx, db, slots); err != nil {
		return err
	}
	streams, versions := make([]string, len(slots)), make([]int64, len(slots))
	for i, s := range slots {
		if s.err == nil {
			streams[i], versions[i] = s.stream, s.version
		}
	}
	rows, _ := db.Query(ctx, `
		SELECT wanted.n, e.* FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY wanted (stream, version, n),
		LATERAL (SELECT version, type, schema_version, data FROM events
		         WHERE stream = wanted.stream AND version > wanted.version ORDER BY version) e`, streams, versions)
	var n int
	var r Record
	_, err := pgx.ForEachRow(rows, []any{&n, &r.Version, &r.Type, &r.SchemaVersion, &r.Data}, func() error {
		r.Stream = streams[n-1]
		slots[n-1].replay(&r)
		return nil
	})
	return err
}

func loadSnapshots(ctx context.Context, db querier, slots []*slot) error {
	var long []*slot
	var streams []string
	for _, s := range slots {
		if s.err == nil && s.folder.revision() > 0 {
			long, streams = append(long, s), append(streams, s.stream)
		}
	}
	if len(long) == 0 {
		return nil
	}
	rows, _ := db.Query(ctx, `
		SELECT wanted.n, s.* FROM unnest($1::text[]) WITH ORDINALITY wanted (stream, n),
		LATERAL (SELECT version, revision, state FROM snapshots WHERE stream = wanted.stream LIMIT 1) s`, streams)
	var n, revision int
	var version int64
	var data []byte
	_, err := pgx.ForEachRow(rows, []any{&n, &version, &revision, &data}, func() error {
		long[n-1].startFrom(version, revision, data)
		return nil
	})
	return err
}

// loadSnapshotUpTo starts a new slot from the latest snapshot that is not past a version.
func loadSnapshotUpTo(ctx context.Context, db querier, s *slot, most int64) error {
	rows, _ := db.Query(ctx, `
		SELECT version, revision, state FROM (TABLE snapshots UNION ALL TABLE past_snapshots) kept
		WHERE stream = $1 AND version <= $2 ORDER BY version DESC LIMIT 1`, s.stream, most)
	var revision int
	var version int64
	var data []byte
	_, err := pgx.ForEachRow(rows, []any{&version, &revision, &data}, func() error {
		s.startFrom(version, revision, data)
		return nil
	})
	return err
}

// startFrom passes over a snapshot that does not fit, since it is only a cache.
func (s *slot) startFrom(version int64, revision int, snapshot []byte) {
	if revision != s.folder.revision() {
		return
	}
	if state, err := s.folder.restore(snapshot); err == nil {
		s.state, s.version, s.weight = state, version, slotWeight+2*len(snapshot)
	}
}
