package audit

import (
	"context"
	"fmt"
	"math"
	"unique"
)

// An activityKey is a row of order_activity. It is packed, since a quiet shop has several for each order.
type activityKey struct {
	outcome unique.Handle[string]
	start   uint32 // in seconds since 1970
	seconds uint16
	took    int16 // in eighths of a doubling from one second
}

func (a *auditor) countActivity(t *trail) {
	placed := t.first["OrderSubmitted"]
	for _, e := range t.events {
		if e.service != orders || placed == nil || !a.models["order_activity"].includes(e) {
			continue
		}
		switch e.name {
		case "OrderSubmitted":
			a.countInPeriods(e, "placed", 0)
		case "OrderFailed":
			a.countInPeriods(e, e.Reason, 0)
		case "OrderCompleted":
			took := max(e.recordedAt.Sub(placed.recordedAt).Seconds(), 1e-6)
			a.countInPeriods(e, "completed", int16(math.Round(8*math.Log2(took))))
		}
	}
}

func (a *auditor) countInPeriods(e *event, outcome string, took int16) {
	at := uint32(e.recordedAt.Unix())
	for _, seconds := range [...]uint16{1, 60, 1440} {
		a.activity[activityKey{unique.Make(outcome), at - at%uint32(seconds), seconds, took}]++
	}
}

func (a *auditor) compareActivity(context.Context) error {
	for k, count := range a.activity {
		a.models["order_activity"].expect(fmt.Sprintf("%d/%d/%s/%d", k.seconds, k.start, k.outcome.Value(), k.took), intCell(count))
	}
	return nil
}
