package wallet

import (
	"context"
	"time"

	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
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
