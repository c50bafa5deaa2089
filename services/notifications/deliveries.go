package notifications

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/refusal"
	"example.com/till/internal/database"
)

const (
	keepFor    = 14 * 24 * time.Hour
	pruneEvery = 10 * time.Minute
	pruneChunk = 1000
)

// A Status is how a delivery stands: pending, delivered, or failed for good.
type Status string

// A Delivery is one message for one endpoint.
type Delivery struct {
	ID int64
	Message
	Status      Status
	Attempts    int
	AttemptedAt *time.Time
	DueAt       *time.Time
	Answer      int    // the HTTP status of the last finished attempt, or 0
	Failure     string // why that attempt failed
}

const (
	deliveryStatus  = `CASE WHEN due_at IS NOT NULL THEN 'pending' WHEN failure = '' THEN 'delivered' ELSE 'failed' END`
	deliveryColumns = `id, topic, order_id, version, occurred_at, ` + deliveryStatus + `, attempts, attempted_at, due_at, answer, failure`
)

// Deliveries lists an endpoint's deliveries with a status, or all, newest first and before an id that is not 0.
func (s *Service) Deliveries(ctx context.Context, owner, endpoint string, status Status, before int64, limit int) ([]Delivery, error) {
	if _, err := s.Endpoint(ctx, owner, endpoint); err != nil {
		return nil, err
	}
	var where database.Where
	// Comparing rows leaves the planner only the endpoint's index; the primary key would pass over everyone's.
	where.And(`endpoint_id >= ? AND (endpoint_id, id) < (?, ?)`, endpoint, endpoint, cmp.Or(before, math.MaxInt64))
	if status != "" {
		where.And(deliveryStatus+` = ?`, status)
	}
	sql := `SELECT ` + deliveryColumns + ` FROM deliveries` + where.String() + ` ORDER BY endpoint_id DESC, id DESC LIMIT ` + where.Param(limit)
	rows, _ := s.pool.Query(ctx, sql, where.Args...)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Delivery])
}

// Redeliver makes a delivery due now, whatever became of it.
func (s *Service) Redeliver(ctx context.Context, owner, endpoint string, id int64) (Delivery, error) {
	if _, err := s.Endpoint(ctx, owner, endpoint); err != nil {
		return Delivery{}, err
	}
	defer s.wake()
	due, err := change[Delivery](ctx, s, `UPDATE deliveries SET due_at = now() WHERE id = $1 AND endpoint_id = $2 RETURNING `+deliveryColumns, id, endpoint)
	return only(due, err, refusal.New(refusal.NotFound, "webhook %q has no delivery %d", endpoint, id))
}

func (s *Service) keepPruning(ctx context.Context, logger *slog.Logger) {
	for ticks := time.Tick(pruneEvery); ctx.Err() == nil; {
		if err := s.prune(ctx); err != nil && ctx.Err() == nil {
			logger.Warn("cannot prune webhook deliveries", "error", err)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
		}
	}
}

// prune deletes old deliveries a chunk at a time, so that sending never waits long for the lock.
func (s *Service) prune(ctx context.Context) error {
	for after := int64(0); ; {
		gone, err := change[struct{ Count, Last int64 }](ctx, s, `
			WITH gone AS (
				DELETE FROM deliveries
				WHERE id = ANY (ARRAY(SELECT id FROM deliveries WHERE id > $1 ORDER BY id LIMIT $2)) AND created_at < now() - $3::interval RETURNING id)
			SELECT count(*), coalesce(max(id), 0) FROM gone`, after, pruneChunk, keepFor)
		if err != nil || gone[0].Count < pruneChunk {
			return err
		}
		after = gone[0].Last
	}
}
