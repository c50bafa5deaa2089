package wallet

import (
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
)

// Reversed says that a deposit's source has taken it back.
type Reversed struct {
	ID       string       `json:"id"` // the deposit's
	Customer string       `json:"customer_id"`
	Source   string       `json:"source"`
	Taken    value.Amount `json:"taken"`   // from the wallet
	Lost     value.Amount `json:"lost"`    // the rest of the deposit
	Balance  value.Amount `json:"balance"` // afterwards
}

// LossBooked says that the house has made up for what a wallet no longer held.
type LossBooked struct {
	ID       string       `json:"id"` // the deposit's
	Customer string       `json:"customer_id"`
	Amount   value.Amount `json:"amount"`
	Against  Account      `json:"against"`
}

func (Reversed) EventType() string   { return "DepositReversed" }
func (LossBooked) EventType() string { return "LossBooked" }

// Reverse gives all of a deposit back to its source, once: from the wallet as far as that goes,
// and the rest at the house's cost. The two outcomes must be stored together.
func (t Transfer) Reverse(w Wallet) (toDeposit, toWallet []events.Event) {
	if t.Reversed != nil {
		return nil, nil
	}
	entry := t.entry(Reversal)
	entry.Amount = min(t.Amount, w.Balance)
	lost := t.Amount - entry.Amount
	toDeposit = events.One(Reversed{ID: t.ID, Customer: t.Customer, Source: t.Source, Taken: entry.Amount, Lost: lost, Balance: w.Balance - entry.Amount})
	if lost > 0 {
		toDeposit = append(toDeposit, LossBooked{ID: t.ID, Customer: t.Customer, Amount: lost, Against: entry.Against})
	}
	return toDeposit, w.debit(entry)
}
