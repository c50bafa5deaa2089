package audit_test

import (
	"testing"

	"example.com/till/internal/audit"
)

func TestWithShippingOutsideTheOtherLogsAreStillChecked(t *testing.T) {
	h := &history{shop: start(t)}
	ada := h.Customer("1000")
	h.name("gold", h.Product("1", "1"))
	h.tradeManual(ada)
	h.rest()
	h.exec(t, "shipping", `DELETE FROM events; DELETE FROM shipments; UPDATE projections SET position = 0`)
	h.exec(t, "orders", `DELETE FROM checkpoints WHERE name = 'shipping-to-orders'`)
	if report := h.audit(t); !reports(report, audit.MissingCause, "orders", h.fill("{shipped}")) {
		t.Fatalf("got %+v, want an empty log of shipping to be wrong unless it is outside", report)
	}
	h.databases.OutsideShipping = true
	h.passes()

	const forwardedLongAgo = `
		UPDATE events SET recorded_at = now() - interval '1 hour';
		INSERT INTO checkpoints (name, position) SELECT 'orders-to-rabbitmq', max(position) FROM events;`
	for _, c := range []struct{ name, in, statements, kind, blames, order string }{
		{"a completion never captured", "wallet", removed("payment-{shipped}", "PaymentCaptured"), audit.MissingEffect, "wallet", "{shipped}"},
		{"a completion never requested", "orders", removed("order-{shipped}", "ShipmentRequested"), audit.MissingCause, "orders", "{shipped}"},
		{"a refund on a timer", "orders", appended("order-{waiting}", "OrderFailed", `{"reason": "timed_out"}`), audit.MissingCause, "orders", "{waiting}"},
		{"a cancellation never answered", "orders", appended("order-{waiting}", "CancellationRequested", `{}`) + forwardedLongAgo, audit.Undelivered, "shipping", "{waiting}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h.tamper(t, c.in, c.statements)
			if report := h.audit(t); !reports(report, c.kind, c.blames, h.fill(c.order)) {
				t.Errorf("got %+v, want %s", report, c.kind)
			}
		})
	}
}
