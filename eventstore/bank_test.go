package eventstore_test

import (
	"errors"

	"github.com/jackc/pgx/v5"

	"example.com/till/eventstore"
)

// The tests' domain is a bank, and books in another database that copy its deposits.

type Deposited struct {
	Account string `json:"account"`
	Amount  int    `json:"amount"`
	Memo    string `json:"memo,omitempty"`
}

type Withdrawn struct {
	Account string `json:"account"`
	Amount  int    `json:"amount"`
}

func (Deposited) EventType() string { return "Deposited" }
func (Withdrawn) EventType() string { return "Withdrawn" }

type Account struct{ Balance int }

func evolve(a Account, event eventstore.Event) Account {
	switch e := event.(type) {
	case Deposited:
		a.Balance += e.Amount
	case Withdrawn:
		a.Balance -= e.Amount
	}
	return a
}

var (
	accounts = &eventstore.Aggregate[Account]{Name: "account", Events: []eventstore.Event{Deposited{}, Withdrawn{}}, Evolve: evolve}

	errInsufficient = errors.New("insufficient funds")
	errMoved        = errors.New("the stream has moved on")
)

func appendTo[S any](aggregate *eventstore.Aggregate[S], id string, events ...eventstore.Event) eventstore.Command {
	return func(tx *eventstore.Tx) eventstore.Decide {
		stream := aggregate.Load(tx, id)
		return func() error { return stream.Apply(events, nil) }
	}
}

func deposit(id string, amount int) eventstore.Command {
	return appendTo(accounts, id, Deposited{Account: id, Amount: amount})
}

// depositAt deposits only if the stream is at the version.
func depositAt(version int64, id string, amount int) eventstore.Command {
	return func(tx *eventstore.Tx) eventstore.Decide {
		account := accounts.Load(tx, id)
		return func() error {
			if account.Version() != version {
				return errMoved
			}
			account.Append(Deposited{Account: id, Amount: amount})
			return nil
		}
	}
}

// transfer appends before it checks, so that a refusal has something to take back.
func transfer(from, to string, amount int) eventstore.Command {
	return func(tx *eventstore.Tx) eventstore.Decide {
		payer, payee := accounts.Load(tx, from), accounts.Load(tx, to)
		return func() error {
			payer.Append(Withdrawn{Account: from, Amount: amount})
			payee.Append(Deposited{Account: to, Amount: amount})
			if payer.State().Balance < 0 {
				return errInsufficient
			}
			return nil
		}
	}
}

// book is deliberately not idempotent: a second delivery would show.
func book(tx *eventstore.Tx, e Deposited) eventstore.Decide {
	return appendTo(accounts, e.Account, e)(tx)
}

var deposits = &eventstore.Projection{
	Name:    "deposits",
	Version: 1,
	Table:   `CREATE TABLE deposits (account text PRIMARY KEY, total bigint NOT NULL)`,
	Events:  []eventstore.Event{Deposited{}},
	Apply: func(queue *pgx.Batch, facts []eventstore.Fact) {
		totals := map[string]int{}
		for _, fact := range facts {
			e := fact.Event.(Deposited)
			totals[e.Account] += e.Amount
		}
		for account, total := range totals {
			queue.Queue(`INSERT INTO deposits VALUES ($1, $2) ON CONFLICT (account) DO UPDATE SET total = deposits.total + $2`, account, total)
		}
	},
}
