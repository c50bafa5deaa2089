package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// LedgerBalances has a row for each account, the house's and the customers'. They sum to zero.
var LedgerBalances = &eventstore.Projection{
	Name: "ledger_balances", Version: 1,
	Table:  `CREATE TABLE ledger_balances (account text COLLATE "C" PRIMARY KEY, balance numeric NOT NULL) WITH (fillfactor = 50)`,
	Events: wallet.PostingEvents,
	Apply:  applyLedgerBalances,
}

func applyLedgerBalances(queue *pgx.Batch, facts []eventstore.Fact) {
	c := newChanges[string, value.Amount](len(facts) / 2)
	for _, fact := range facts {
		for account, amount := range wallet.PostingOf(fact.Event).Sides() {
			sum := c.of(string(account))
			*sum = value.Add(*sum, amount)
		}
	}
	queue.Queue(`
		INSERT INTO ledger_balances AS b SELECT unnest($1::text[]), unnest($2::bigint[]) * 0.01
		ON CONFLICT (account) DO UPDATE SET balance = b.balance + excluded.balance`,
		c.keys, database.Column(c.rows, func(sum *value.Amount) int64 { return int64(*sum) }))
}

// BalanceOf returns what a customer's wallet holds.
func BalanceOf(ctx context.Context, store *eventstore.Store, customer string) (value.Amount, error) {
	return firstOrZero(eventstore.Select(ctx, store, LedgerBalances, pgx.RowTo[value.Amount],
		`SELECT (balance * 100)::bigint FROM ledger_balances WHERE account = $1`, string(wallet.Of(customer))))
}

// A Balance is a line of the trial balance.
type Balance struct {
	Account wallet.Account
	Balance value.Amount
}

// Balances lists accounts by name.
func Balances(ctx context.Context, store *eventstore.Store, after wallet.Account, limit int) ([]Balance, error) {
	return eventstore.Select(ctx, store, LedgerBalances, pgx.RowToStructByPos[Balance],
		`SELECT account, (balance * 100)::bigint FROM ledger_balances WHERE account > $1 ORDER BY account LIMIT $2`, string(after), limit)
}
