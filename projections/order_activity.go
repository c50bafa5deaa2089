package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/events"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// Each order counts in a period of each of these lengths, in seconds, so that any stretch of time is a short sum.
var periods = []int64{1440, 60, 1}

const placed, completed = "placed", "completed"

// OrderActivity counts the orders that were placed, completed or failed in each period. The completed
// ones are told apart by the seconds that they took, rounded to eight steps for each doubling.
var OrderActivity = &eventstore.Projection{
	Name: "order_activity", Version: 1,
	Table: `CREATE TABLE order_activity (
		start timestamptz, seconds integer, took real, orders bigint NOT NULL, outcome text COLLATE "C",
		PRIMARY KEY (seconds, start, outcome, took)) WITH (fillfactor = 80)`,
	Events: []eventstore.Event{events.OrderSubmitted{}, events.OrderCompleted{}, events.OrderFailed{}},
	Apply:  applyOrderActivity,
}

// A happening is what orders of one commit have in common. Times are in microseconds since 1970.
type happening struct {
	at, placedAt int64
	outcome      string
	stream       string // in place of placedAt, for an order that an earlier batch placed
}

func applyOrderActivity(queue *pgx.Batch, facts []eventstore.Fact) {
	counts, placedAt := newChanges[happening, int64](0), make(map[string]int64, len(facts)/2)
	for _, fact := range facts {
		h := happening{at: fact.RecordedAt.UnixMicro()}
		switch e := fact.Event.(type) {
		case events.OrderSubmitted:
			h.outcome, placedAt[fact.Stream] = placed, h.at
		case events.OrderFailed:
			h.outcome = string(e.Reason)
		case events.OrderCompleted:
			if h.outcome, h.placedAt = completed, placedAt[fact.Stream]; h.placedAt == 0 {
				h.stream = fact.Stream
			}
		}
		*counts.of(h)++
	}
	queue.Queue(`
		WITH timed AS MATERIALIZED (
			SELECT at / 1000000 AS second, outcome, orders, CASE WHEN outcome = 'completed' THEN greatest(1, at - coalesce(nullif(placed_at, 0),
				(SELECT extract(epoch FROM recorded_at) * 1000000 FROM events WHERE stream = h.stream AND version = 1)::bigint)) END AS micros
			FROM unnest($1::bigint[], $2::bigint[], $3::text[], $4::text[], $5::bigint[]) h (at, placed_at, outcome, stream, orders))
		INSERT INTO order_activity AS a
		SELECT to_timestamp(second - second % seconds), seconds, coalesce(2 ^ (round(ln(micros / 1e6::float8) / ln(2) * 8) / 8), 0), sum(orders), outcome
		FROM timed, unnest($6::bigint[]) seconds GROUP BY 1, 2, 3, 5
		ON CONFLICT (seconds, start, outcome, took) DO UPDATE SET orders = a.orders + excluded.orders`,
		database.Column(counts.keys, func(h *happening) int64 { return h.at }),
		database.Column(counts.keys, func(h *happening) int64 { return h.placedAt }),
		database.Column(counts.keys, func(h *happening) string { return h.outcome }),
		database.Column(counts.keys, func(h *happening) string { return h.stream }),
		counts.rows, periods)
}

// Activity is what happened to orders in one interval of time.
type Activity struct {
	Start             time.Time
	Placed, Completed int64
	Failed            map[events.Failure]int64
	// Of the time from placing to completion, in seconds and to within 5%; nil if none was completed.
	Median, P95 *float64
}

// A stretch is consecutive periods of one length within an interval. Times are in seconds since 1970.
type stretch struct{ interval, seconds, from, to int64 }

// cover divides a time among the longest periods that fit.
func cover(interval, from, to int64, lengths []int64) []stretch {
	if from >= to {
		return nil
	}
	length := lengths[0]
	first := min((from+length-1)/length*length, to)
	last := max(to/length*length, first)
	edges := append(cover(interval, from, first, lengths[1:]), cover(interval, last, to, lengths[1:])...)
	return append(edges, stretch{interval, length, first, last})
}

type activityRow struct {
	Interval int
	Outcome  string
	Orders   int64
	Median   float64
	P95      float64
}

// ActivityBetween describes the intervals between consecutive times, which must be whole seconds.
func ActivityBetween(ctx context.Context, store *eventstore.Store, bounds []time.Time) ([]Activity, error) {
	all := make([]Activity, len(bounds)-1)
	var stretches []stretch
	for i := range all {
		all[i] = Activity{Start: bounds[i], Failed: map[events.Failure]int64{}}
		stretches = append(stretches, cover(int64(i), bounds[i].Unix(), bounds[i+1].Unix(), periods)...)
	}
	rows, err := eventstore.Select(ctx, store, OrderActivity, pgx.RowToStructByPos[activityRow], `
		SELECT n, outcome, max(total)::bigint,
		       min(took::numeric) FILTER (WHERE so_far >= total * 0.5), min(took::numeric) FILTER (WHERE so_far >= total * 0.95)
		FROM (SELECT n, outcome, took, sum(sum(orders)) OVER (PARTITION BY n, outcome ORDER BY took) AS so_far,
		             sum(sum(orders)) OVER (PARTITION BY n, outcome) AS total
		      FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[]) s (n, length, first, last),
		           LATERAL (SELECT outcome, took, orders FROM order_activity
		                    WHERE seconds = length AND start >= to_timestamp(first) AND start < to_timestamp(last) OFFSET 0) found
		      GROUP BY n, outcome, took) sums
		GROUP BY n, outcome`,
		database.Column(stretches, func(s *stretch) int64 { return s.interval }),
		database.Column(stretches, func(s *stretch) int64 { return s.seconds }),
		database.Column(stretches, func(s *stretch) int64 { return s.from }),
		database.Column(stretches, func(s *stretch) int64 { return s.to }))
	for _, row := range rows {
		switch a := &all[row.Interval]; row.Outcome {
		case placed:
			a.Placed = row.Orders
		case completed:
			a.Completed, a.Median, a.P95 = row.Orders, &row.Median, &row.P95
		default:
			a.Failed[events.Failure(row.Outcome)] = row.Orders
		}
	}
	return all, err
}
