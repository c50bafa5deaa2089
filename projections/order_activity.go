package projections

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/events"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// Activity is what happened to orders in one interval of time.
type Activity struct {
	Start             time.Time
	Placed, Completed int64
	Failed            map[events.Failure]int64
	// Of the time from placing to completion, in seconds; nil if none was completed.
	Median, P95 *float64

	span   Span
	stride int64 // one event in this many was looked at
}

// Estimated reports whether the figures come from a sample.
func (a Activity) Estimated() bool { return a.stride > 1 }

// Samples that lie further apart than denseUpTo events share no pages, and so cost sparseCost times as much.
const denseUpTo, sparseCost = 5, 5

// OrderActivity describes the intervals between consecutive times. It reads the log itself, so checkout keeps
// no table for it. To cost the same at any rate of orders, it samples where they hold more events than budget.
func OrderActivity(ctx context.Context, store *eventstore.Store, bounds []time.Time, budget int64) ([]Activity, error) {
	all := make([]Activity, len(bounds)-1)
	after, err := store.PositionBefore(ctx, bounds[0])
	for i := 0; i < len(all) && err == nil; i++ {
		all[i] = Activity{Start: bounds[i], Failed: map[events.Failure]int64{}, span: Span{After: after}}
		after, err = store.PositionBefore(ctx, bounds[i+1])
		all[i].span.Through = after
	}
	if err != nil {
		return nil, err
	}
	if after-all[0].span.After > denseUpTo*budget {
		budget /= sparseCost
	}
	shareOut(budget, all)
	return all, tally(ctx, store, all)
}

// shareOut gives each interval an equal part of the budget, and passes what the quiet ones leave to the busy ones.
func shareOut(budget int64, all []Activity) {
	size := func(a *Activity) int64 { return a.span.Through - a.span.After }
	bySize := database.Column(all, func(a *Activity) *Activity { return a })
	slices.SortFunc(bySize, func(a, b *Activity) int { return cmp.Compare(size(a), size(b)) })
	for i, a := range bySize {
		share := max(1, budget/int64(len(all)-i))
		a.stride = max(1, (size(a)+share-1)/share)
		budget -= size(a) / a.stride
	}
}

// Positions have no gaps, so a sample is one of every stride. Which one is up to a hash,
// since an order's events recur in a pattern that a fixed choice could keep step with.
const tallyActivity = `
	SELECT n - 1, type, reason, count(*) * stride, percentile_cont('{0.5, 0.95}'::float8[]) WITHIN GROUP (ORDER BY took)
	FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]) WITH ORDINALITY intervals (after, through, stride, n),
	     generate_series(after + 1, through, stride) first,
	     LATERAL (
		SELECT type, CASE WHEN type = 'OrderFailed' THEN data->>'reason' ELSE '' END AS reason,
		       CASE WHEN type = 'OrderCompleted' THEN
		           date_part('epoch', recorded_at - (SELECT recorded_at FROM events WHERE stream = e.stream AND version = 1)) END AS took
		FROM events e WHERE position = first + abs(hashint8(first)::bigint) % stride AND position <= through LIMIT 1) sampled
	WHERE type IN ('OrderSubmitted', 'OrderCompleted', 'OrderFailed')
	GROUP BY n, stride, type, reason`

func tally(ctx context.Context, store *eventstore.Store, all []Activity) error {
	rows, _ := store.DB().Query(ctx, tallyActivity,
		database.Column(all, func(a *Activity) int64 { return a.span.After }),
		database.Column(all, func(a *Activity) int64 { return a.span.Through }),
		database.Column(all, func(a *Activity) int64 { return a.stride }))
	var i, count int64
	var eventType, reason string
	var took []float64
	_, err := pgx.ForEachRow(rows, []any{&i, &eventType, &reason, &count, &took}, func() error {
		switch a := &all[i]; eventType {
		case events.OrderSubmitted{}.EventType():
			a.Placed = count
		case events.OrderCompleted{}.EventType():
			a.Completed, a.Median, a.P95 = count, new(took[0]), new(took[1])
		default:
			a.Failed[events.Failure(reason)] = count
		}
		return nil
	})
	return err
}
