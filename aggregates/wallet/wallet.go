// Package wallet is one customer's credit, which never goes below zero.
// Every change names the house's account on its other side, so all balances sum to zero.
package wallet

import (
	"strings"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// A Wallet is the state of one customer's stream.
type Wallet struct {
	Balance value.Amount `json:"balance"`
}

// An Account is one side of a posting.
type Account string

// The house's accounts. They are sums of postings, not streams.
const (
	Escrow  Account = "escrow"
	Revenue Account = "revenue"
	Buyback Account = "buyback" // paid for holdings
	Losses  Account = "losses"  // reversed deposits that had been spent
)

// Funding returns the account that credit from a source comes out of.
func Funding(source string) Account { return Account("funding:" + source) }

// Source returns the source of a funding account, and "" for any other.
func (a Account) Source() string {
	if source, funds := strings.CutPrefix(string(a), string(Funding(""))); funds {
		return source
	}
	return ""
}

// Of returns a customer's account.
func Of(customer string) Account { return Account("customer:" + customer) }

// IsHouse reports whether the account is not a customer's.
func (a Account) IsHouse() bool { return !strings.HasPrefix(string(a), string(Of(""))) }

// A Kind is the reason for an entry.
type Kind string

// The kinds.
const (
	Deposit    Kind = "deposit"
	Withdrawal Kind = "withdrawal"
	Purchase   Kind = "purchase"
	Refund     Kind = "refund"
	Return     Kind = "return"
	Sale       Kind = "sale"
	Reversal   Kind = "reversal"

	// These move money between the house's accounts, so only the journal has them.
	Capture Kind = "capture"
	Loss    Kind = "loss"
)

// An Entry is a line of a customer's ledger.
type Entry struct {
	Customer string       `json:"customer_id"`
	Kind     Kind         `json:"kind"`
	ID       string       `json:"id,omitzero"` // of the movement, if it has one of its own
	Order    string       `json:"order_id,omitzero"`
	Amount   value.Amount `json:"amount"`  // never negative
	Balance  value.Amount `json:"balance"` // afterwards
	Against  Account      `json:"against"`
}

type (
	// Credited says that money came into the wallet.
	Credited Entry
	// Debited says that money left the wallet.
	Debited Entry
)

func (Credited) EventType() string { return "WalletCredited" }
func (Debited) EventType() string  { return "WalletDebited" }

// Events are those of a wallet's stream.
var Events = []events.Event{Debited{}, Credited{}}

// Evolve returns the wallet after the event.
func Evolve(w Wallet, event events.Event) Wallet {
	switch e := event.(type) {
	case Credited:
		w.Balance = value.Add(w.Balance, e.Amount)
	case Debited:
		w.Balance -= e.Amount
	}
	return w
}

// Deposit adds credit from outside.
func (w Wallet) Deposit(t Transfer) ([]events.Event, error) {
	if t.Amount <= 0 {
		return nil, refusal.NotPositive(refusal.Invalid, "amount")
	}
	return w.creditInRange("amount", t.entry(Deposit))
}

// Sell pays for units that the shop buys back.
func (w Wallet) Sell(sale events.HoldingSold) ([]events.Event, error) {
	return w.creditInRange("quantity", Entry{Customer: sale.Customer, Kind: Sale, ID: sale.ID, Amount: sale.Proceeds, Against: Buyback})
}

// Withdraw pays credit out.
func (w Wallet) Withdraw(t Transfer) ([]events.Event, error) {
	if t.Amount <= 0 {
		return nil, refusal.NotPositive(refusal.Invalid, "amount")
	}
	if t.Amount > w.Balance {
		return nil, refusal.OfField(refusal.InsufficientFunds, "amount", "the wallet holds only %v", w.Balance)
	}
	return w.debit(t.entry(Withdrawal)), nil
}

// Follow moves the money that a payment has decided on, into escrow or back to the customer.
func (w Wallet) Follow(decided events.Event) []events.Event {
	switch e := decided.(type) {
	case events.PaymentProcessed:
		return w.debit(Entry{Customer: e.Customer, Kind: Purchase, Order: e.Order, Amount: e.Amount, Against: Escrow})
	case events.PaymentRefunded:
		return w.credit(Entry{Customer: e.Customer, Kind: Refund, Order: e.Order, Amount: e.Amount, Against: Escrow})
	case events.GoodsReturned:
		return w.credit(Entry{Customer: e.Customer, Kind: Return, ID: e.ID, Order: e.Order, Amount: e.Amount, Against: Revenue})
	}
	return nil
}

// creditInRange is for new credit. The customer's own money comes back whatever the balance.
func (w Wallet) creditInRange(field string, e Entry) ([]events.Event, error) {
	if !value.InRange(value.Add(w.Balance, e.Amount)) {
		return nil, refusal.OfField(refusal.TooLarge, field, "the balance %v", value.ErrTooLarge)
	}
	return w.credit(e), nil
}

func (w Wallet) credit(e Entry) []events.Event {
	e.Balance = value.Add(w.Balance, e.Amount)
	return events.One(Credited(e))
}

func (w Wallet) debit(e Entry) []events.Event {
	e.Balance = w.Balance - e.Amount
	return events.One(Debited(e))
}
