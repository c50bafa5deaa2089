package orders

import (
	"context"
	"time"

	"example.com/till/projections"
)

// An answer about activity looks at no more events than this. Most orders have four.
const activityBudget = 8000

// Activity describes the orders of the intervals between consecutive times.
func (s *Service) Activity(ctx context.Context, bounds []time.Time) ([]projections.Activity, error) {
	return projections.OrderActivity(ctx, s.store, bounds, activityBudget)
}
