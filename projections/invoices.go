package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/invoice"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// Invoices has a row for each invoice.
var Invoices = &eventstore.Projection{
	Name: "invoices", Version: 1,
	Table: `CREATE TABLE invoices (
		position bigint NOT NULL, number bigint NOT NULL, issued_at timestamptz NOT NULL, order_id uuid NOT NULL,
		customer_id text COLLATE "C" NOT NULL, total numeric NOT NULL, currency text NOT NULL)`,
	Indexes: `ALTER TABLE invoices ADD PRIMARY KEY (position)`,
	Events:  invoice.Events,
	Apply:   applyInvoices,
}

func applyInvoices(queue *pgx.Batch, facts []eventstore.Fact) {
	issued := database.Column(facts, func(f *eventstore.Fact) invoice.Issued { return f.Event.(invoice.Issued) })
	queue.Queue(`
		INSERT INTO invoices
		SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::timestamptz[]), unnest($4::text[])::uuid,
		       unnest($5::text[]), unnest($6::bigint[]) * 0.01, unnest($7::text[])`,
		database.Column(facts, func(f *eventstore.Fact) int64 { return f.Position }),
		database.Column(issued, func(i *invoice.Issued) int64 { return i.Number }),
		database.Column(issued, func(i *invoice.Issued) time.Time { return i.IssuedAt }),
		database.Column(issued, func(i *invoice.Issued) string { return i.Order }),
		database.Column(issued, func(i *invoice.Issued) string { return i.Customer }),
		database.Column(issued, func(i *invoice.Issued) int64 { return int64(i.Total) }),
		database.Column(issued, func(i *invoice.Issued) string { return i.Currency }))
}

// InvoicesIn lists the orders invoiced within a span of the log, by number.
func InvoicesIn(ctx context.Context, store *eventstore.Store, span Span, limit int) ([]Ref, error) {
	return page[Ref](ctx, store, Invoices, `SELECT order_id::text, position FROM invoices`, span.where(), "position", limit)
}
