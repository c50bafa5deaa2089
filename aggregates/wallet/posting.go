package wallet

import (
	"iter"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/value"
)

// A Posting moves an amount from one account to another.
type Posting struct {
	From, To Account
	Amount   value.Amount
}

// Sides yields the two accounts, each with the change to its balance.
func (p Posting) Sides() iter.Seq2[Account, value.Amount] {
	return func(yield func(Account, value.Amount) bool) { _ = yield(p.From, -p.Amount) && yield(p.To, p.Amount) }
}

// PostingEvents are the events of the wallet service that move money.
var PostingEvents = []events.Event{Debited{}, payment.Captured{}, Credited{}, LossBooked{}}

// PostingOf returns the double entry of one of PostingEvents.
func PostingOf(event events.Event) Posting {
	switch e := event.(type) {
	case Credited:
		return Posting{From: e.Against, To: Of(e.Customer), Amount: e.Amount}
	case Debited:
		return Posting{From: Of(e.Customer), To: e.Against, Amount: e.Amount}
	case payment.Captured:
		return Posting{From: Escrow, To: Revenue, Amount: e.Amount}
	case LossBooked:
		return Posting{From: Losses, To: e.Against, Amount: e.Amount}
	}
	panic(event.EventType() + " moves no money")
}
