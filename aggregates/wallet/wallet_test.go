package wallet_test

import (
	"testing"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
	"example.com/till/internal/spec"
)

type rule = spec.Rule[wallet.Wallet]

var (
	charged  = events.PaymentProcessed{Order: "o1", Customer: "c1", Amount: 2_00}
	refunded = events.PaymentRefunded{Order: "o1", Customer: "c1", Amount: 2_00}
)

func transfer(amount value.Amount) wallet.Transfer {
	return wallet.Transfer{ID: "t1", Customer: "c1", Amount: amount, Source: "card"}
}

func byCard(kind wallet.Kind, amount, balance value.Amount) wallet.Entry {
	return wallet.Entry{Customer: "c1", Kind: kind, ID: "t1", Amount: amount, Balance: balance, Against: "funding:card"}
}

func forOrder(kind wallet.Kind, balance value.Amount) wallet.Entry {
	return wallet.Entry{Customer: "c1", Kind: kind, Order: "o1", Amount: 2_00, Balance: balance, Against: wallet.Escrow}
}

func deposit(amount value.Amount) rule {
	return func(w wallet.Wallet) ([]events.Event, error) { return w.Deposit(transfer(amount)) }
}

func withdraw(amount value.Amount) rule {
	return func(w wallet.Wallet) ([]events.Event, error) { return w.Withdraw(transfer(amount)) }
}

func follow(decided events.Event) rule {
	return func(w wallet.Wallet) ([]events.Event, error) { return w.Follow(decided), nil }
}

func TestDepositing(t *testing.T) {
	five := spec.For(t, wallet.Events, wallet.Evolve)(wallet.Credited{Amount: 5_00})
	five.When(deposit(1)).Then(wallet.Credited(byCard(wallet.Deposit, 1, 5_01)))
	five.When(deposit(1e14 - 5_01)).Then(wallet.Credited(byCard(wallet.Deposit, 1e14-5_01, 1e14-1)))
	five.When(deposit(1e14-5_00)).ThenRefused(refusal.TooLarge, "amount")
	five.When(deposit(0)).ThenRefused(refusal.Invalid, "amount")
	five.When(deposit(-6_00)).ThenRefused(refusal.Invalid, "amount")
}

func TestAWithdrawalNeverOverdraws(t *testing.T) {
	five := spec.For(t, wallet.Events, wallet.Evolve)(wallet.Credited{Amount: 7_00}, wallet.Debited{Amount: 2_00})
	five.When(withdraw(5_00)).Then(wallet.Debited(byCard(wallet.Withdrawal, 5_00, 0)))
	five.When(withdraw(5_01)).ThenRefused(refusal.InsufficientFunds, "amount")
	five.When(withdraw(0)).ThenRefused(refusal.Invalid, "amount")
	five.When(withdraw(-1)).ThenRefused(refusal.Invalid, "amount")
}

func TestMoneyFollowsThePayment(t *testing.T) {
	five := spec.For(t, wallet.Events, wallet.Evolve)(wallet.Credited{Amount: 5_00})
	five.When(follow(charged)).Then(wallet.Debited(forOrder(wallet.Purchase, 3_00)))
	five.When(follow(refunded)).Then(wallet.Credited(forOrder(wallet.Refund, 7_00)))
	five.When(follow(events.PaymentFailed{})).ThenNothing()
	five.When(follow(events.PaymentVoided{})).ThenNothing()
}

func TestAFullWalletStillGetsItsRefund(t *testing.T) {
	given := spec.For(t, wallet.Events, wallet.Evolve)
	given(wallet.Credited{Amount: 1e14 - 1}).When(follow(refunded)).Then(wallet.Credited(forOrder(wallet.Refund, 1e14+1_99)))
}

func TestEveryMovementHasTwoSides(t *testing.T) {
	for want, event := range map[wallet.Posting]events.Event{
		{From: "funding:card", To: "customer:c1", Amount: 5_00}: wallet.Credited(byCard(wallet.Deposit, 5_00, 9_00)),
		{From: "customer:c1", To: "funding:card", Amount: 5_00}: wallet.Debited(byCard(wallet.Withdrawal, 5_00, 9_00)),
		{From: "customer:c1", To: "escrow", Amount: 2_00}:       wallet.Debited(forOrder(wallet.Purchase, 9_00)),
		{From: "escrow", To: "customer:c1", Amount: 2_00}:       wallet.Credited(forOrder(wallet.Refund, 9_00)),
		{From: "escrow", To: "revenue", Amount: 2_00}:           payment.Captured{Order: "o1", Amount: 2_00},
		{From: "losses", To: "funding:card", Amount: 2_00}:      wallet.LossBooked{Amount: 2_00, Against: wallet.Funding("card")},
	} {
		if got := wallet.PostingOf(event); got != want {
			t.Errorf("%+v posts %+v, want %+v", event, got, want)
		}
	}
}

func TestAReversalTakesWhatTheWalletHoldsAndLosesTheRest(t *testing.T) {
	reverse := func(balance value.Amount) spec.Rule[wallet.Transfer] {
		return func(deposit wallet.Transfer) ([]events.Event, error) {
			toDeposit, _ := deposit.Reverse(wallet.Wallet{Balance: balance})
			return toDeposit, nil
		}
	}
	five := spec.For(t, wallet.TransferEvents, wallet.EvolveTransfer)(wallet.Transferred(transfer(5_00)))
	whole := wallet.Reversed{ID: "t1", Customer: "c1", Source: "card", Taken: 5_00, Balance: 4_00}
	five.When(reverse(9_00)).Then(whole)
	five.When(reverse(2_00)).Then(
		wallet.Reversed{ID: "t1", Customer: "c1", Source: "card", Taken: 2_00, Lost: 3_00},
		wallet.LossBooked{ID: "t1", Customer: "c1", Amount: 3_00, Against: "funding:card"})
	five.And(whole).When(reverse(9_00)).ThenNothing()
}

func TestATransferIsMadeOnce(t *testing.T) {
	given := spec.For(t, wallet.TransferEvents, wallet.EvolveTransfer)
	made := given(wallet.Transferred{ID: "t1", Customer: "c1", Amount: 5_00, Source: "card", Balance: 9_00}).State
	if repeats, err := given().State.Repeats(transfer(5_00)); repeats || err != nil {
		t.Errorf("the first request: got %v, %v", repeats, err)
	}
	if repeats, err := made.Repeats(transfer(5_00)); !repeats || err != nil {
		t.Errorf("the same request: got %v, %v", repeats, err)
	}
	for _, different := range []wallet.Transfer{
		transfer(5_01),
		{ID: "t1", Customer: "c1", Amount: 5_00, Source: "cash"},
		{ID: "t1", Customer: "c2", Amount: 5_00, Source: "card"},
	} {
		_, err := made.Repeats(different)
		spec.Refused(t, err, refusal.IdempotencyConflict, "")
	}
}
