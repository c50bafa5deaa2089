package notifications

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/database"
)

const (
	retryFor = 72 * time.Hour
	maxWait  = 6 * time.Hour
)

// A claim is the right to make one attempt before a lease ends. Then the delivery is due again for any process.
type claim struct {
	Delivery int64
	Message
	Attempt  int
	Lease    time.Time
	Endpoint string
	URL      string
	Secrets  []string
}

// A result is how an attempt ended.
type result struct {
	claim
	answer  int
	failure string
}

// An offer is room for so many attempts at an endpoint.
type offer struct {
	endpoint string
	room     int
}

// A backlog is an endpoint with deliveries that are due.
type backlog struct{ Endpoint, Owner string }

// backlogs hops through the index from endpoint to endpoint, so its cost does not grow with the deliveries.
func (s *Service) backlogs(ctx context.Context) ([]backlog, error) {
	const first = `SELECT endpoint_id, due_at FROM deliveries WHERE due_at IS NOT NULL`
	rows, _ := s.pool.Query(ctx, `
		WITH RECURSIVE pending AS (
			(`+first+` ORDER BY endpoint_id, due_at LIMIT 1)
			UNION ALL
			SELECT next.* FROM pending, LATERAL (`+first+` AND endpoint_id > pending.endpoint_id ORDER BY endpoint_id, due_at LIMIT 1) next)
		SELECT e.* FROM pending, LATERAL (SELECT id, owner FROM endpoints WHERE id = endpoint_id AND NOT disabled LIMIT 1) e WHERE due_at <= now()`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[backlog])
}

// exchange stores results and claims what is due for the offers, in one commit.
func (s *Service) exchange(ctx context.Context, results []result, offers []offer) (claims []claim, _ error) {
	queue := locked()
	if len(results) > 0 {
		s.queueResults(queue, results)
	}
	if len(offers) > 0 {
		collect(s.queueClaims(queue, offers), &claims)
	}
	if err := s.pool.SendBatch(ctx, queue).Close(); err != nil {
		return nil, err
	}
	return claims, nil
}

// queueResults leaves alone a delivery that has since been claimed again or redelivered.
func (s *Service) queueResults(queue *pgx.Batch, results []result) {
	queue.Queue(`
		UPDATE deliveries d SET due_at = now() + r.wait, answer = r.answer, failure = r.failure
		FROM unnest($1::bigint[], $2::timestamptz[], $3::interval[], $4::integer[], $5::text[]) r (id, lease, wait, answer, failure)
		WHERE d.id = ANY ($1) AND d.id = r.id AND d.due_at IS NOT DISTINCT FROM r.lease`,
		database.Column(results, func(r *result) int64 { return r.Delivery }),
		database.Column(results, func(r *result) time.Time { return r.Lease }),
		database.Column(results, s.retryIn),
		database.Column(results, func(r *result) int { return r.answer }),
		database.Column(results, func(r *result) string { return r.failure }))
	for _, r := range results {
		if r.answer == http.StatusGone {
			queue.Queue(`UPDATE endpoints SET disabled = true WHERE id = $1 AND NOT disabled`, r.Endpoint)
		}
	}
}

// queueClaims makes a lease as long as an attempt that times out and the wait after it.
func (s *Service) queueClaims(queue *pgx.Batch, offers []offer) *pgx.QueuedQuery {
	return queue.Queue(`
		WITH claimed AS (
			UPDATE deliveries SET due_at = clock_timestamp() + $3, attempts = attempts + 1, attempted_at = now()
			WHERE id = ANY (ARRAY(
				SELECT due.id FROM unnest($1::text[], $2::integer[]) offer (endpoint, room),
				LATERAL (SELECT id FROM deliveries WHERE endpoint_id = offer.endpoint AND due_at <= now() ORDER BY due_at LIMIT offer.room) due
				WHERE (SELECT NOT disabled FROM endpoints WHERE id = offer.endpoint)))
			RETURNING id, topic, order_id, version, occurred_at, attempts, due_at, endpoint_id)
		SELECT * FROM claimed, LATERAL (
			SELECT url, CASE WHEN old_secret_until > now() THEN ARRAY[secret, old_secret] ELSE ARRAY[secret] END
			FROM endpoints WHERE id = endpoint_id LIMIT 1) e`,
		database.Column(offers, func(o *offer) string { return o.endpoint }),
		database.Column(offers, func(o *offer) int { return o.room }),
		s.settings.Timeout+s.settings.Retry)
}

// retryIn returns the wait before the next attempt, or nil. A tenth more at random spreads out what failed together.
func (s *Service) retryIn(r *result) *time.Duration {
	wait, again := backoff(s.settings.Retry, r.Attempt)
	if r.failure == "" || !again {
		return nil
	}
	return new(wait + rand.N(wait/10))
}

// backoff returns the wait after a failed attempt, until the waits before it add up to retryFor.
func backoff(first time.Duration, attempt int) (wait time.Duration, again bool) {
	var waited time.Duration
	for wait = first; attempt > 1; attempt-- {
		waited, wait = waited+wait, min(2*wait, maxWait)
	}
	return wait, waited < retryFor
}
