package invoicing

import (
	"context"

	"example.com/till/aggregates/invoice"
	"example.com/till/projections"
)

// Newest lists the documents of one kind with a number below the given one, highest first, without their lines.
func (s *Service) Newest(ctx context.Context, kind invoice.Kind, below int64, limit int) ([]projections.Document, error) {
	counter := invoices
	if kind != invoice.OfSale {
		counter = creditNotes
	}
	return projections.NewestInvoices(ctx, s.store, Counters.Name+"-"+counter, below, limit)
}
