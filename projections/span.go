package projections

import (
	"context"
	"iter"
	"time"

	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// A Span is the positions of a log above After and up to Through.
type Span struct{ After, Through int64 }

// SpanOf returns the span recorded so far at or after from and before to. A zero time sets no bound.
// Once to has come, the span is final: nothing is recorded before it afterwards.
func SpanOf(ctx context.Context, store *eventstore.Store, from, to time.Time) (span Span, err error) {
	if to.IsZero() {
		span.Through, err = store.Head(ctx)
	} else if _, err = store.Seal(ctx, to); err == nil {
		span.Through, err = store.PositionBefore(ctx, to)
	}
	if !from.IsZero() && err == nil {
		span.After, err = store.PositionBefore(ctx, from)
	}
	return span, err
}

// Facts yields the span's events of the known types from the log itself, which it reads a batch at a time.
func (s Span) Facts(ctx context.Context, store *eventstore.Store, batch int, known ...eventstore.Event) iter.Seq2[eventstore.Fact, error] {
	if s.After >= s.Through { // a query would take a Through of 0 for no bound
		return func(func(eventstore.Fact, error) bool) {}
	}
	return store.Facts(ctx, eventstore.Query{After: s.After, Through: s.Through, Batch: batch}, known...)
}

// Past returns what is left of the span after a position.
func (s Span) Past(position int64) Span { return Span{max(s.After, position), s.Through} }

func (s Span) where() *database.Where {
	var where database.Where
	where.And(`position > ? AND position <= ?`, s.After, s.Through)
	return &where
}
