package wallet

import (
	"context"

	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/wallet"
)

// Deposit is [Commands.Deposit], and refuses a repeat with another reference.
func (s *Service) Deposit(ctx context.Context, asked wallet.Transfer, reference string) (made wallet.Transfer, replayed bool, err error) {
	if made, replayed, err = s.Commands.Deposit(ctx, asked, reference); err != nil || !replayed {
		return made, false, err
	}
	return made, true, s.mustRepeat(ctx, Deposits, asked.ID, referenceNote, reference)
}

// Withdraw is [Commands.Withdraw], and refuses a repeat with another reference.
func (s *Service) Withdraw(ctx context.Context, asked wallet.Transfer, reference string) (made wallet.Transfer, replayed bool, err error) {
	if made, replayed, err = s.Commands.Withdraw(ctx, asked, reference); err != nil || !replayed {
		return made, false, err
	}
	return made, true, s.mustRepeat(ctx, Withdrawals, asked.ID, referenceNote, reference)
}

// Return is [Commands.Return], and refuses a repeat with another reason.
func (s *Service) Return(ctx context.Context, earned payment.Payment, asked payment.Request, reason string) (made payment.Return, replayed bool, err error) {
	if made, replayed, err = s.Commands.Return(ctx, earned, asked, reason); err != nil || !replayed {
		return made, false, err
	}
	return made, true, s.mustRepeat(ctx, Returns, asked.ID, reasonNote, reason)
}

// mustRepeat compares free text, which no decision can do since it is not in the log.
func (s *Service) mustRepeat(ctx context.Context, kind noted, id, note, text string) error {
	notes, err := kind.Notes(ctx, s.store, id)
	if err == nil && notes[0][note] != text {
		return refusal.KeyReused()
	}
	return err
}
