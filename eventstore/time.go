package eventstore

import (
	"context"
	"time"
)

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
		SELECT max(low) FROM search`, storedTime(t)).Scan(&position)
	return position, s.classify(err)
}

// Seal makes sure that nothing more is recorded before t, not by a batch that is on its way
// nor by a process whose clock is late. What [Store.PositionBefore] then says of t is final.
// It does nothing, and reports false, if t has not come yet.
func (s *Store) Seal(ctx context.Context, t time.Time) (bool, error) {
	var head logHead
	if err := head.scan(s.pool.QueryRow(ctx, selectHead, 0)); err != nil {
		return false, s.classify(err)
	}
	switch {
	case !head.at.Before(t):
		return true, nil
	case t.After(time.Now()):
		return false, nil
	}
	return true, s.execLocked(ctx, "log", `UPDATE log SET sealed_until = $1 WHERE sealed_until < $1`, storedTime(t))
}

// storedTime rounds up to what Postgres keeps, which leaves "before t" meaning the same.
func storedTime(t time.Time) time.Time { return t.Add(time.Microsecond - 1).Truncate(time.Microsecond) }
