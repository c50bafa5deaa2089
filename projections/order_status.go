package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// OrderStatus has a row for each order, with its deadline.
var OrderStatus = &eventstore.Projection{
	Name: "order_status", Version: 2,
	Table: `CREATE TABLE order_status (
		id uuid PRIMARY KEY, position bigint NOT NULL, placed_at timestamptz NOT NULL, deadline timestamptz,
		settled boolean NOT NULL, customer_id text COLLATE "C" NOT NULL, status text NOT NULL, failure_code text, total numeric NOT NULL)`,
	Indexes: `
		CREATE INDEX ON order_status (position);
		CREATE INDEX ON order_status (customer_id, position);
		CREATE INDEX ON order_status (status, position) WHERE status <> 'completed';
		CREATE INDEX ON order_status (position) INCLUDE (status, placed_at) WHERE NOT settled;
		CREATE INDEX ON order_status (position) WHERE NOT settled AND status = 'failed';
		CREATE INDEX ON order_status (customer_id, status, position) WHERE status <> 'completed';
		CREATE INDEX ON order_status (deadline) WHERE deadline IS NOT NULL`,
	Events: []eventstore.Event{
		events.OrderSubmitted{},
		events.PaymentRequested{},
		events.ShipmentRequested{},
		events.OrderCompleted{},
		events.CancellationRequested{},
		events.OrderFailed{},
		order.ReleaseConfirmed{},
		order.RefundConfirmed{},
	},
	Apply: applyOrderStatus,
}

// An orderRow is an order as far as one batch shows it.
type orderRow struct {
	id       string
	position int64 // 0 unless the batch placed it
	order.Order
}

func applyOrderStatus(queue *pgx.Batch, facts []eventstore.Fact) {
	touched := newChanges[string, orderRow](len(facts) / 3)
	var settled []string
	for _, fact := range facts {
		id := fact.Stream[len("order-"):]
		if isAcknowledgement, settles := acknowledgement(fact.Event); isAcknowledgement {
			if settles {
				settled = append(settled, id)
			}
			continue
		}
		row := touched.of(id)
		if row.id, row.Order = id, order.Evolve(row.Order, fact.Event); fact.Version == 1 {
			row.position = fact.Position
		}
	}
	placed, moved := make([]orderRow, 0, len(touched.rows)), []orderRow(nil)
	for _, row := range touched.rows {
		if row.position > 0 {
			placed = append(placed, row)
		} else {
			moved = append(moved, row)
		}
	}
	writeOrders(queue, placed, "")
	writeOrders(queue, moved, updateOrders)
	if len(settled) > 0 {
		queue.Queue(`UPDATE order_status SET settled = true WHERE id = ANY ($1::text[]::uuid[])`, settled)
	}
}

func acknowledgement(event events.Event) (is, settles bool) {
	switch e := event.(type) {
	case order.ReleaseConfirmed:
		return true, e.Settled
	case order.RefundConfirmed:
		return true, e.Settled
	}
	return false, false
}

// A row that is there already is updated by conflict. A join would have a plan,
// and one made while the table was small would go on reading all of it.
const updateOrders = `ON CONFLICT (id) DO UPDATE
	SET status = excluded.status, settled = excluded.settled, failure_code = excluded.failure_code, deadline = excluded.deadline`

func writeOrders(queue *pgx.Batch, rows []orderRow, onConflict string) {
	if len(rows) == 0 {
		return
	}
	queue.Queue(`
		INSERT INTO order_status
		SELECT id::uuid, position, placed_at, deadline, status = 'completed', customer, status, CASE WHEN status = 'failed' THEN reason END, cents * 0.01
		FROM unnest($1::text[], $2::bigint[], $3::timestamptz[], $4::timestamptz[], $5::text[], $6::text[], $7::text[], $8::bigint[])
		     r (id, position, placed_at, deadline, customer, status, reason, cents) `+onConflict,
		database.Column(rows, func(r *orderRow) string { return r.id }),
		database.Column(rows, func(r *orderRow) int64 { return r.position }),
		database.Column(rows, func(r *orderRow) time.Time { return r.PlacedAt }),
		database.Column(rows, func(r *orderRow) pgtype.Timestamptz {
			return pgtype.Timestamptz{Time: r.Deadline, Valid: !r.Deadline.IsZero()}
		}),
		database.Column(rows, func(r *orderRow) string { return r.Customer }),
		database.Column(rows, func(r *orderRow) string { return string(r.Status) }),
		database.Column(rows, func(r *orderRow) string { return string(r.Reason) }),
		database.Column(rows, func(r *orderRow) int64 { return int64(r.Total) }))
}

// An OrderFilter selects orders. Its zero fields select all.
type OrderFilter struct {
	Customer, Reference string
	Status              order.Status
	Settled             *bool
	Open                bool  // neither completed nor failed
	Before              int64 // a position
}

// Selects reports whether an order that has moved on since it was listed still belongs.
func (f OrderFilter) Selects(o order.Order) bool {
	return (f.Status == "" || f.Status == o.Status) && (f.Settled == nil || *f.Settled == o.Settled())
}

// Orders lists orders, newest first.
func Orders(ctx context.Context, store *eventstore.Store, f OrderFilter, limit int) ([]Ref, error) {
	var where database.Where
	if f.Before > 0 {
		where.And(`position < ?`, f.Before)
	}
	if f.Customer != "" {
		where.And(`customer_id = ?`, f.Customer)
	}
	if f.Reference != "" {
		where.And(`id = ANY (ARRAY(SELECT substr(stream, 7)::uuid FROM notes
			WHERE name = 'reference' AND left(value, 100) = left(?, 100) AND value = ?))`, f.Reference, f.Reference)
	}
	switch f.Status { // in words that let a partial index serve
	case "":
	case order.Completed, order.Failed:
		where.And(`status = '` + string(f.Status) + `'`)
	default:
		where.And(`status = ? AND status <> 'completed'`, string(f.Status))
	}
	if f.Settled != nil && *f.Settled {
		where.And(`settled`)
	} else if f.Settled != nil {
		where.And(`NOT settled`)
	}
	if f.Open {
		where.And(`NOT settled AND status <> 'failed'`)
	}
	return page[Ref](ctx, store, OrderStatus, `SELECT id::text, position FROM order_status`, &where, "position DESC", limit)
}

// OverdueOrders returns ids of orders whose deadline has come.
func OverdueOrders(ctx context.Context, store *eventstore.Store, now time.Time, limit int) ([]string, error) {
	return eventstore.Select(ctx, store, OrderStatus, pgx.RowTo[string],
		`SELECT id::text FROM order_status WHERE deadline <= $1 ORDER BY deadline LIMIT $2`, now, limit)
}

// A Backlog is the orders of one status that are not settled.
type Backlog struct {
	Status order.Status
	Count  int64
	Age    time.Duration // since the first of them was placed
}

// Unsettled counts the orders of each status that can be unsettled, also where there are none.
func Unsettled(ctx context.Context, store *eventstore.Store) ([]Backlog, error) {
	return eventstore.Select(ctx, store, OrderStatus, pgx.RowToStructByPos[Backlog], `
		SELECT status, coalesce(count, 0), coalesce(age, '0')
		FROM unnest('{submitted,stock_reserved,shipping,cancelling,failed}'::text[]) WITH ORDINALITY statuses (status, n)
		LEFT JOIN (SELECT status, count(*), now() - min(placed_at) AS age FROM order_status WHERE NOT settled GROUP BY status) found USING (status)
		ORDER BY n`)
}
