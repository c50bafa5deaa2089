package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/shipment"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// Shipments has a row for each shipment that was requested. Only manual ones ever change
// or need looking up, so instant ones stay out of all indexes but the first.
var Shipments = &eventstore.Projection{
	Name: "shipments", Version: 1,
	Table: `
		CREATE TABLE shipments (
			position bigint PRIMARY KEY, order_id uuid NOT NULL, manual boolean NOT NULL,
			customer_id text COLLATE "C" NOT NULL, status text NOT NULL, tracking_number text COLLATE "C");
		CREATE UNIQUE INDEX ON shipments (order_id) WHERE manual`,
	Indexes: `
		CREATE INDEX ON shipments (status, position) WHERE manual;
		CREATE INDEX ON shipments (tracking_number) WHERE manual`,
	Events: shipment.Events,
	Apply:  applyShipments,
}

type shipmentRow struct {
	position int64
	shipment.Shipment
}

func applyShipments(queue *pgx.Batch, facts []eventstore.Fact) {
	var requested, decided []shipmentRow
	for _, fact := range facts {
		row := shipmentRow{fact.Position, shipment.Evolve(shipment.Shipment{}, fact.Event)}
		if fact.Version > 1 {
			decided = append(decided, row)
		} else if _, isTombstone := fact.Event.(events.ShipmentCancelled); !isTombstone {
			requested = append(requested, row)
		}
	}
	writeShipments(queue, requested, `status = 'pending'`, "")
	writeShipments(queue, decided, `true`,
		`ON CONFLICT (order_id) WHERE manual DO UPDATE SET status = excluded.status, tracking_number = excluded.tracking_number`)
}

func writeShipments(queue *pgx.Batch, rows []shipmentRow, isManual, onConflict string) {
	if len(rows) == 0 {
		return
	}
	queue.Queue(`
		INSERT INTO shipments SELECT position, id::uuid, `+isManual+`, customer, status, nullif(tracking, '')
		FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[]) r (position, id, customer, status, tracking) `+onConflict,
		database.Column(rows, func(r *shipmentRow) int64 { return r.position }),
		database.Column(rows, func(r *shipmentRow) string { return r.Order }),
		database.Column(rows, func(r *shipmentRow) string { return r.Customer }),
		database.Column(rows, func(r *shipmentRow) string { return string(r.Status) }),
		database.Column(rows, func(r *shipmentRow) string { return r.TrackingNumber }))
}

// ShipmentsIn lists the orders of shipments with a status, or of all, oldest first.
func ShipmentsIn(ctx context.Context, store *eventstore.Store, status shipment.Status, after int64, limit int) ([]Ref, error) {
	var where database.Where
	orderBy := "position"
	switch status {
	case "":
		where.And(`position > ?`, after)
	case shipment.Dispatched:
		where.And(`position > ? AND status = 'dispatched'`, after)
	default: // as a range, whose order only the index by status has; with "=" a plan may search all shipments for a rare one
		where.And(`manual AND (status, position) > (?, ?) AND status <= ?`, string(status), after, string(status))
		orderBy = "status, position"
	}
	return page[Ref](ctx, store, Shipments, `SELECT order_id::text, position FROM shipments`, &where, orderBy, limit)
}

// TrackedOrder returns the newest order whose manual shipment has the tracking number, or "".
// An empty customer stands for any.
func TrackedOrder(ctx context.Context, store *eventstore.Store, customer, trackingNumber string) (string, error) {
	return firstOrZero(eventstore.Select(ctx, store, Shipments, pgx.RowTo[string], `
		SELECT order_id::text FROM shipments WHERE manual AND tracking_number = $1 AND $2 IN ('', customer_id)
		ORDER BY position + 0 DESC LIMIT 1`, trackingNumber, customer))
}
