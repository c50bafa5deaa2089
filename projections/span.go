package projections

import (
	"context"
	"math"
	"time"

	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// A Span is the positions of a log above After and up to Through.
type Span struct{ After, Through int64 }

// SpanOf returns the span recorded at or after from and before to. A zero time sets no bound.
func SpanOf(ctx context.Context, store *eventstore.Store, from, to time.Time) (span Span, err error) {
	span.Through = math.MaxInt64
	if !from.IsZero() {
		span.After, err = store.PositionBefore(ctx, from)
	}
	if !to.IsZero() && err == nil {
		span.Through, err = store.PositionBefore(ctx, to)
	}
	return span, err
}

// Past returns what is left of the span after a position.
func (s Span) Past(position int64) Span { return Span{max(s.After, position), s.Through} }

func (s Span) where() *database.Where {
	var where database.Where
	where.And(`position > ? AND position <= ?`, s.After, s.Through)
	return &where
}
