package wallet

import (
	"context"
	"time"

	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

// Balance returns what a customer's wallet held at a time or, if that is zero, holds now.
func (s *Service) Balance(ctx context.Context, customer string, at time.Time) (value.Amount, error) {
	if at.IsZero() {
		return projections.BalanceOf(ctx, s.store, customer)
	}
	position, err := s.store.PositionBefore(ctx, at.Add(time.Nanosecond))
	if err != nil {
		return 0, err
	}
	return projections.BalanceAt(ctx, s.store, customer, position)
}

// An Entry is a line of a customer's ledger, with its transfer's reference.
type Entry struct {
	projections.LedgerEntry
	Reference string
}

// Ledger lists a customer's entries in a range of time and after a position, oldest first.
func (s *Service) Ledger(ctx context.Context, customer string, from, to time.Time, after int64, limit int) ([]Entry, error) {
	span, err := projections.SpanOf(ctx, s.store, from, to)
	if err != nil {
		return nil, err
	}
	rows, err := projections.Ledger(ctx, s.store, customer, span.Past(after), limit)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i].LedgerEntry = row
	}
	if err := s.addReferences(ctx, entries, wallet.Deposit, Deposits); err != nil {
		return nil, err
	}
	return entries, s.addReferences(ctx, entries, wallet.Withdrawal, Withdrawals)
}

func (s *Service) addReferences(ctx context.Context, entries []Entry, kind wallet.Kind, streams *eventstore.Aggregate[wallet.Transfer]) error {
	var ids []string
	var ofKind []*Entry
	for i := range entries {
		if entries[i].Kind == kind {
			ids, ofKind = append(ids, entries[i].ID), append(ofKind, &entries[i])
		}
	}
	notes, err := streams.Notes(ctx, s.store, ids...)
	for i, entry := range ofKind {
		entry.Reference = notes[i][referenceNote]
	}
	return err
}

// Holdings lists a customer's holdings by SKU.
func (s *Service) Holdings(ctx context.Context, customer, afterSKU string, limit int) ([]projections.Holding, error) {
	return projections.HoldingsOf(ctx, s.store, customer, afterSKU, limit)
}

// TrialBalance lists accounts by name, with their balances just before a time or, if that is zero, now.
// The figures for a time are final: nothing is recorded before it afterwards.
func (s *Service) TrialBalance(ctx context.Context, at time.Time, after wallet.Account, limit int) ([]projections.Balance, error) {
	if at.IsZero() {
		return projections.Balances(ctx, s.store, after, limit)
	}
	sealed, err := s.store.Seal(ctx, at)
	if err != nil {
		return nil, err
	}
	if !sealed {
		return nil, refusal.OfField(refusal.Invalid, "at", "must not be in the future, as the figures could still change")
	}
	position, err := s.store.PositionBefore(ctx, at)
	if err != nil {
		return nil, err
	}
	return projections.BalancesAt(ctx, s.store, position, after, limit)
}
