package invoicing

import (
	"context"
	"time"

	"example.com/till/aggregates/invoice"
	"example.com/till/projections"
)

// Get returns an order's invoice, waiting up to wait for it to exist.
func (s *Service) Get(ctx context.Context, order string, wait time.Duration) (invoice.Invoice, error) {
	found, err := Invoices.Await(ctx, s.store, order, wait, invoice.Billing.Exists)
	return found.Invoice, err
}

// Span returns the part of the service's log that lies in a range of time.
func (s *Service) Span(ctx context.Context, from, to time.Time) (projections.Span, error) {
	return projections.SpanOf(ctx, s.store, from, to)
}

// Totals lists a span's invoices and credit notes as they were issued, without their lines.
func (s *Service) Totals(ctx context.Context, span projections.Span, limit int) ([]projections.Document, error) {
	return projections.InvoicesIn(ctx, s.store, span, limit)
}

// Documents is Totals with the lines. It stops early once it has maxLines of them, and reports whether more follow.
func (s *Service) Documents(ctx context.Context, span projections.Span, limit, maxLines int) (found []projections.Document, more bool, _ error) {
	for fact, err := range span.Facts(ctx, s.store, limit+1, invoice.DocumentEvents...) {
		if err != nil || len(found) == limit || maxLines <= 0 {
			return found, true, err
		}
		document := projections.DocumentOf(&fact)
		found, maxLines = append(found, document), maxLines-len(document.Lines)
	}
	return found, false, nil
}

// Newest lists the documents of one kind with a number below the given one, highest first, without their lines.
func (s *Service) Newest(ctx context.Context, kind invoice.Kind, below int64, limit int) ([]projections.Document, error) {
	counter := invoices
	if kind != invoice.OfSale {
		counter = creditNotes
	}
	return projections.NewestInvoices(ctx, s.store, Counters.Stream(counter), below, limit)
}
