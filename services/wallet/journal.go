package wallet

import (
	"context"
	"time"

	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/wallet"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

// Span returns the part of the service's log that lies in a range of time.
func (s *Service) Span(ctx context.Context, from, to time.Time) (projections.Span, error) {
	return projections.SpanOf(ctx, s.store, from, to)
}

// An Entry is a line of a customer's ledger, with its movement's free text.
type Entry struct {
	projections.LedgerEntry
	Remarks
}

// Ledger lists a customer's entries within a span, oldest first.
func (s *Service) Ledger(ctx context.Context, customer string, span projections.Span, limit int) ([]Entry, error) {
	rows, err := projections.Ledger(ctx, s.store, customer, span, limit)
	if err != nil {
		return nil, err
	}
	entries, wanted := make([]Entry, len(rows)), remarksWanted{}
	for i, row := range rows {
		entries[i].LedgerEntry = row
		wanted.add(row.Kind, row.ID, &entries[i].Remarks)
	}
	return entries, wanted.fill(ctx, s.store)
}

// A JournalLine is a posting, with what it was for.
type JournalLine struct {
	Position int64
	At       time.Time
	wallet.Posting
	Kind                              wallet.Kind
	Movement, Order, Customer, Source string
	Remarks
}

// Journal lists the postings within a span, oldest first. It reads the log itself, so checkout keeps no table for it.
func (s *Service) Journal(ctx context.Context, span projections.Span, limit int) ([]JournalLine, error) {
	var lines []JournalLine
	for fact, err := range span.Facts(ctx, s.store, limit, wallet.PostingEvents...) {
		if err != nil {
			return nil, err
		}
		if lines = append(lines, journalLine(fact)); len(lines) == limit {
			break
		}
	}
	wanted := remarksWanted{}
	for i := range lines {
		wanted.add(lines[i].Kind, lines[i].Movement, &lines[i].Remarks)
	}
	return lines, wanted.fill(ctx, s.store)
}

func journalLine(fact eventstore.Fact) JournalLine {
	var entry wallet.Entry
	switch e := fact.Event.(type) {
	case wallet.Credited:
		entry = wallet.Entry(e)
	case wallet.Debited:
		entry = wallet.Entry(e)
	case payment.Captured:
		entry = wallet.Entry{Kind: wallet.Capture, Order: e.Order}
	case wallet.LossBooked:
		entry = wallet.Entry{Kind: wallet.Loss, ID: e.ID, Customer: e.Customer, Against: e.Against}
	}
	return JournalLine{
		Position: fact.Position, At: fact.RecordedAt, Posting: wallet.PostingOf(fact.Event),
		Kind: entry.Kind, Movement: entry.ID, Order: entry.Order, Customer: entry.Customer, Source: entry.Against.Source(),
	}
}
