package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/till/aggregates/refusal"
)

// Each command about an order begins with the order's own stream in its service.
var orderStreams = []struct{ service, prefix string }{
	{"orders", "order-"}, {"inventory", "reservation-"}, {"wallet", "payment-"}, {"shipping", "shipment-"}, {"invoicing", "invoice-"},
}

// Timeline returns an order's events in every database, each after its cause.
func (logs Logs) Timeline(ctx context.Context, order string) ([]Event, error) {
	trails := make([][]Event, len(orderStreams))
	for i, own := range slices.Backward(orderStreams) { // orders last, so that it has what caused the others
		log, err := logs.Named(own.service)
		if err != nil {
			return nil, err
		}
		records, err := log.Trail(ctx, own.prefix+order)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			trails[i] = append(trails[i], Show(own.service, r))
		}
	}
	if len(trails[0]) == 0 {
		return nil, refusal.New(refusal.NotFound, "there is no order %s", order)
	}
	return merge(trails), nil
}

// merge keeps each log's order and puts causes first. The clocks, which may disagree, only break ties.
func merge(trails [][]Event) (merged []Event) {
	untold := map[string]bool{}
	for _, trail := range trails {
		for _, e := range trail {
			untold[e.id()] = true
		}
	}
	waits := func(trail []Event) int {
		if untold[trail[0].Metadata.CausationID] {
			return 1
		}
		return 0
	}
	for {
		if trails = slices.DeleteFunc(trails, func(trail []Event) bool { return len(trail) == 0 }); len(trails) == 0 {
			return merged
		}
		slices.SortStableFunc(trails, func(a, b []Event) int { return cmp.Or(waits(a)-waits(b), a[0].RecordedAt.Compare(b[0].RecordedAt)) })
		next := trails[0][0]
		merged, trails[0] = append(merged, next), trails[0][1:]
		delete(untold, next.id())
	}
}

// id is how a causation id names the event.
func (e Event) id() string { return fmt.Sprintf("%s:%d", e.Service, e.Position) }
