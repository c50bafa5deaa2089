package projections

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// A folio is this many consecutive positions of the wallet's log.
const folioSize = 4096

// HouseTotals has the change of each of the house's accounts in each folio. A balance at
// any position is then a short sum, and the rest of one folio from the log.
var HouseTotals = &eventstore.Projection{
	Name: "house_totals", Version: 1,
	Table: `CREATE TABLE house_totals (
		folio bigint, account text COLLATE "C", change numeric NOT NULL, PRIMARY KEY (folio, account)) WITH (fillfactor = 50)`,
	Events: wallet.PostingEvents,
	Apply:  applyHouseTotals,
}

type folioAccount struct {
	folio   int64
	account wallet.Account
}

func applyHouseTotals(queue *pgx.Batch, facts []eventstore.Fact) {
	c := newChanges[folioAccount, value.Amount](0)
	for _, fact := range facts {
		for account, amount := range wallet.PostingOf(fact.Event).Sides() {
			if account.IsHouse() {
				sum := c.of(folioAccount{fact.Position / folioSize, account})
				*sum = value.Add(*sum, amount)
			}
		}
	}
	queue.Queue(`
		INSERT INTO house_totals AS t SELECT unnest($1::bigint[]), unnest($2::text[]), unnest($3::bigint[]) * 0.01
		ON CONFLICT (folio, account) DO UPDATE SET change = t.change + excluded.change`,
		database.Column(c.keys, func(k *folioAccount) int64 { return k.folio }),
		database.Column(c.keys, func(k *folioAccount) string { return string(k.account) }),
		database.Column(c.rows, func(sum *value.Amount) int64 { return int64(*sum) }))
}

// BalancesAt lists, by name, the accounts that had postings up to a position of the log, with their balances then.
func BalancesAt(ctx context.Context, store *eventstore.Store, position int64, after wallet.Account, limit int) ([]Balance, error) {
	house, err := houseBalancesAt(ctx, store, position)
	if err != nil {
		return nil, err
	}
	balances, err := customerBalancesAt(ctx, store, position, after, limit)
	for account, balance := range house {
		if account > after {
			balances = append(balances, Balance{account, balance})
		}
	}
	slices.SortFunc(balances, func(a, b Balance) int { return strings.Compare(string(a.Account), string(b.Account)) })
	return balances[:min(limit, len(balances))], err
}

func houseBalancesAt(ctx context.Context, store *eventstore.Store, position int64) (map[wallet.Account]value.Amount, error) {
	sums, err := eventstore.Select(ctx, store, HouseTotals, pgx.RowToStructByPos[Balance],
		`SELECT account, (sum(change) * 100)::bigint FROM house_totals WHERE folio < $1 GROUP BY account`, position/folioSize)
	if err != nil || position == 0 {
		return nil, err
	}
	house := map[wallet.Account]value.Amount{}
	for _, sum := range sums {
		house[sum.Account] = sum.Balance
	}
	rest := eventstore.Query{After: position - position%folioSize - 1, Through: position}
	for fact, err := range store.Facts(ctx, rest, wallet.PostingEvents...) {
		if err != nil {
			return nil, err
		}
		for account, amount := range wallet.PostingOf(fact.Event).Sides() {
			if account.IsHouse() {
				house[account] = value.Add(house[account], amount)
			}
		}
	}
	return house, nil
}
