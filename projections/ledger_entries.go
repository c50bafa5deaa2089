package projections

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// LedgerEntries has a row for each change to a customer's wallet.
var LedgerEntries = &eventstore.Projection{
	Name: "ledger_entries", Version: 1,
	Table: `CREATE TABLE ledger_entries (
		position bigint NOT NULL, at timestamptz NOT NULL, movement_id uuid, order_id uuid, customer_id text COLLATE "C" NOT NULL,
		kind text NOT NULL, amount numeric NOT NULL, balance numeric NOT NULL, against text NOT NULL)`,
	Indexes: `ALTER TABLE ledger_entries ADD PRIMARY KEY (customer_id, position)`,
	Events:  wallet.Events,
	Apply:   applyLedgerEntries,
}

// A LedgerEntry is a wallet's entry with a signed amount.
type LedgerEntry struct {
	Position int64
	At       time.Time
	wallet.Entry
}

func applyLedgerEntries(queue *pgx.Batch, facts []eventstore.Fact) {
	rows := make([]LedgerEntry, len(facts))
	for i, fact := range facts {
		rows[i] = LedgerEntry{Position: fact.Position, At: fact.RecordedAt}
		switch e := fact.Event.(type) {
		case wallet.Credited:
			rows[i].Entry = wallet.Entry(e)
		case wallet.Debited:
			e.Amount = -e.Amount
			rows[i].Entry = wallet.Entry(e)
		}
	}
	queue.Queue(`
		INSERT INTO ledger_entries
		SELECT unnest($1::bigint[]), unnest($2::timestamptz[]), nullif(unnest($3::text[]), '')::uuid, nullif(unnest($4::text[]), '')::uuid,
		       unnest($5::text[]), unnest($6::text[]), unnest($7::bigint[]) * 0.01, unnest($8::bigint[]) * 0.01, unnest($9::text[])`,
		database.Column(rows, func(e *LedgerEntry) int64 { return e.Position }),
		database.Column(rows, func(e *LedgerEntry) time.Time { return e.At }),
		database.Column(rows, func(e *LedgerEntry) string { return e.ID }),
		database.Column(rows, func(e *LedgerEntry) string { return e.Order }),
		database.Column(rows, func(e *LedgerEntry) string { return e.Customer }),
		database.Column(rows, func(e *LedgerEntry) string { return string(e.Kind) }),
		database.Column(rows, func(e *LedgerEntry) int64 { return int64(e.Amount) }),
		database.Column(rows, func(e *LedgerEntry) int64 { return int64(e.Balance) }),
		database.Column(rows, func(e *LedgerEntry) string { return string(e.Against) }))
}

// Ledger lists a customer's entries within a span of the log, oldest first.
func Ledger(ctx context.Context, store *eventstore.Store, customer string, span Span, limit int) ([]LedgerEntry, error) {
	where := span.where()
	where.And(`customer_id = ?`, customer)
	return page[LedgerEntry](ctx, store, LedgerEntries, `
		SELECT position, at, customer_id, kind, coalesce(movement_id::text, ''), coalesce(order_id::text, ''),
		       (amount * 100)::bigint, (balance * 100)::bigint, against
		FROM ledger_entries`, where, "position", limit)
}

// BalanceAt returns what a customer's wallet held at a position of the log.
func BalanceAt(ctx context.Context, store *eventstore.Store, customer string, position int64) (value.Amount, error) {
	return firstOrZero(eventstore.Select(ctx, store, LedgerEntries, pgx.RowTo[value.Amount], `
		SELECT (balance * 100)::bigint FROM ledger_entries WHERE customer_id = $1 AND position <= $2
		ORDER BY position DESC LIMIT 1`, customer, position))
}

// customerBalancesAt hops through the index from each customer to the next.
func customerBalancesAt(ctx context.Context, store *eventstore.Store, position int64, after wallet.Account, limit int) ([]Balance, error) {
	prefix := wallet.Of("")
	afterCustomer, isCustomer := strings.CutPrefix(string(after), string(prefix))
	if !isCustomer {
		if afterCustomer = ""; after > prefix {
			return nil, nil
		}
	}
	return eventstore.Select(ctx, store, LedgerEntries, pgx.RowToStructByPos[Balance], `
		WITH RECURSIVE customers (id) AS (
			(SELECT customer_id FROM ledger_entries WHERE customer_id > $1 ORDER BY customer_id LIMIT 1)
			UNION ALL
			SELECT (SELECT customer_id FROM ledger_entries WHERE customer_id > id ORDER BY customer_id LIMIT 1) FROM customers WHERE id IS NOT NULL)
		SELECT $2 || id, (balance * 100)::bigint FROM customers,
		LATERAL (SELECT balance FROM ledger_entries WHERE customer_id = id AND position <= $3 ORDER BY position DESC LIMIT 1) last
		LIMIT $4`, afterCustomer, string(prefix), position, limit)
}
