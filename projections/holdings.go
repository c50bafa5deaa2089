package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// Holdings has a row for each product that a customer holds some of.
var Holdings = &eventstore.Projection{
	Name: "holdings", Version: 1,
	Table: `CREATE TABLE holdings (
		customer_id text COLLATE "C", sku text COLLATE "C", quantity numeric NOT NULL, average_cost numeric NOT NULL,
		PRIMARY KEY (customer_id, sku)) WITH (fillfactor = 80)`,
	Events: holding.Events,
	Apply:  applyHoldings,
}

type holdingRow struct {
	holding.Change
	isNew bool // the batch holds its stream's first event
}

func applyHoldings(queue *pgx.Batch, facts []eventstore.Fact) {
	latest := newChanges[string, holdingRow](len(facts))
	for _, fact := range facts {
		row := latest.of(fact.Stream)
		row.isNew = row.isNew || fact.Version == 1
		switch e := fact.Event.(type) {
		case holding.Credited:
			row.Change = holding.Change(e)
		case holding.Debited:
			row.Change = holding.Change(e)
		}
	}
	begun, changed := latest.rows[:0], []holdingRow(nil)
	for _, row := range latest.rows {
		switch {
		case row.Held == 0:
			queue.Queue(`DELETE FROM holdings WHERE customer_id = $1 AND sku = $2`, row.Customer, row.SKU)
		case row.isNew:
			begun = append(begun, row)
		default:
			changed = append(changed, row)
		}
	}
	writeHoldings(queue, begun, "")
	writeHoldings(queue, changed, `ON CONFLICT (customer_id, sku) DO UPDATE SET quantity = excluded.quantity, average_cost = excluded.average_cost`)
}

func writeHoldings(queue *pgx.Batch, rows []holdingRow, onConflict string) {
	if len(rows) == 0 {
		return
	}
	queue.Queue(`
		INSERT INTO holdings SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::bigint[]) * 0.0001, unnest($4::bigint[]) * 0.0001 `+onConflict,
		database.Column(rows, func(r *holdingRow) string { return r.Customer }),
		database.Column(rows, func(r *holdingRow) string { return r.SKU }),
		database.Column(rows, func(r *holdingRow) int64 { return int64(r.Held) }),
		database.Column(rows, func(r *holdingRow) int64 { return int64(r.AverageCost) }))
}

// A Holding is what a customer holds of one product.
type Holding struct {
	SKU         string
	Quantity    value.Quantity
	AverageCost value.Price
}

// HoldingsOf lists a customer's holdings by SKU.
func HoldingsOf(ctx context.Context, store *eventstore.Store, customer, afterSKU string, limit int) ([]Holding, error) {
	var where database.Where
	where.And(`customer_id = ? AND sku > ?`, customer, afterSKU)
	return page[Holding](ctx, store, Holdings,
		`SELECT sku, (quantity * 10000)::bigint, (average_cost * 10000)::bigint FROM holdings`, &where, "sku", limit)
}
