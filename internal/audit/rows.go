package audit

// statuses are what an order or a shipment shows after an event.
var statuses = map[string]string{
	"OrderSubmitted": "submitted", "PaymentRequested": "stock_reserved", "ShipmentRequested": "shipping",
	"CancellationRequested": "cancelling", "OrderCompleted": "completed", "OrderFailed": "failed",

	"ShipmentQueued": "pending", "ShipmentDispatched": "dispatched", "ShipmentFailed": "failed", "ShipmentCancelled": "cancelled",
}

// span returns the first and the last event that gave the model's row a status, or nil.
func (t *trail) span(m *model) (first, last *event) {
	for _, e := range t.events {
		if e.service == m.service && m.includes(e) && statuses[e.name] != "" {
			if last = e; first == nil {
				first = e
			}
		}
	}
	return first, last
}

// shows reports whether the model had reached the order's event of a type.
func (t *trail) shows(m *model, name string) bool { return t.has(name) && m.includes(t.first[name]) }

func (a *auditor) compareOrderStatus(t *trail) {
	m := a.models["order_status"]
	placed, last := t.span(m)
	if placed == nil {
		return
	}
	settled, failure := last.name == "OrderCompleted", ""
	if last.name == "OrderFailed" {
		settled, failure = t.shows(m, "ReleaseConfirmed") && t.shows(m, "RefundConfirmed"), last.Reason
	}
	m.expect(t.id, intCell(placed.position), placed.Customer, placed.Total.String(),
		statuses[last.name], boolCell(settled), failure, timeCell(placed.PlacedAt), timeCell(last.Deadline))
}

// compareShipment expects no row where a cancellation came before any request.
func (a *auditor) compareShipment(t *trail) {
	m := a.models["shipments"]
	if first, last := t.span(m); first != nil && first.name != "ShipmentCancelled" {
		m.expect(t.id, intCell(first.position), first.Customer, boolCell(first.name == "ShipmentQueued"), statuses[last.name], last.Tracking)
	}
}
