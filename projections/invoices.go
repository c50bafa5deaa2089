package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/invoice"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// Invoices has a row for each invoice and each credit note.
var Invoices = &eventstore.Projection{
	Name: "invoices", Version: 2,
	Table: `CREATE TABLE invoices (
		position bigint NOT NULL, number bigint NOT NULL, issued_at timestamptz NOT NULL, order_id uuid NOT NULL,
		customer_id text COLLATE "C" NOT NULL, total numeric NOT NULL, currency text NOT NULL,
		kind text NOT NULL, invoice_number bigint, return_id uuid)`,
	Indexes: `ALTER TABLE invoices ADD PRIMARY KEY (position)`,
	Events:  invoice.DocumentEvents,
	Apply:   applyInvoices,
}

// A Document is an invoice or a credit note, and where the log has it.
type Document struct {
	Position int64
	invoice.Document
}

// DocumentOf returns the document that a fact issues.
func DocumentOf(fact *eventstore.Fact) Document {
	return Document{fact.Position, invoice.DocumentOf(fact.Event)}
}

func applyInvoices(queue *pgx.Batch, facts []eventstore.Fact) {
	rows := database.Column(facts, DocumentOf)
	queue.Queue(`
		INSERT INTO invoices
		SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::timestamptz[]), unnest($4::text[])::uuid,
		       unnest($5::text[]), unnest($6::bigint[]) * 0.01, unnest($7::text[]),
		       unnest($8::text[]), nullif(unnest($9::bigint[]), 0), nullif(unnest($10::text[]), '')::uuid`,
		database.Column(rows, func(d *Document) int64 { return d.Position }),
		database.Column(rows, func(d *Document) int64 { return d.Number }),
		database.Column(rows, func(d *Document) time.Time { return d.IssuedAt }),
		database.Column(rows, func(d *Document) string { return d.Order }),
		database.Column(rows, func(d *Document) string { return d.Customer }),
		database.Column(rows, func(d *Document) int64 { return int64(d.Total) }),
		database.Column(rows, func(d *Document) string { return d.Currency }),
		database.Column(rows, func(d *Document) string { return string(d.Kind) }),
		database.Column(rows, func(d *Document) int64 { return d.Corrects }),
		database.Column(rows, func(d *Document) string { return d.Return }))
}

// InvoicesIn lists the documents within a span of the log as they were issued, without their lines.
func InvoicesIn(ctx context.Context, store *eventstore.Store, span Span, limit int) ([]Document, error) {
	return selectInvoices(ctx, store, `position > $1 AND position <= $2 ORDER BY position LIMIT $3`, span.After, span.Through, limit)
}

// NewestInvoices lists the documents that a counter has numbered below a number, highest first, without their lines.
// The counter's stream serves as the index: its versions are the numbers, and each directly follows its document in the log.
// The log may be ahead of the table, whose rows alone can fill the page.
func NewestInvoices(ctx context.Context, store *eventstore.Store, counter string, below int64, limit int) ([]Document, error) {
	return selectInvoices(ctx, store, `position = ANY (ARRAY(
		SELECT position - 1 FROM events WHERE stream = $1 AND version < $2
		AND position - 1 <= (SELECT position FROM projections WHERE name = 'invoices') ORDER BY version DESC LIMIT $3)) ORDER BY number DESC`, counter, below, limit)
}

func selectInvoices(ctx context.Context, store *eventstore.Store, where string, args ...any) ([]Document, error) {
	return eventstore.Select(ctx, store, Invoices, func(row pgx.CollectableRow) (d Document, err error) {
		err = row.Scan(&d.Position, &d.Kind, &d.Number, &d.IssuedAt, &d.Order, &d.Customer, &d.Total, &d.Currency, &d.Corrects, &d.Return)
		return d, err
	}, `
		SELECT position, kind, number, issued_at, order_id::text, customer_id, (total * 100)::bigint, currency,
		       coalesce(invoice_number, 0), coalesce(return_id::text, '')
		FROM invoices WHERE `+where, args...)
}
