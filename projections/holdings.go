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

func applyHoldings(queue *pgx.Batch, facts []eventstore.Fact) {
	latest := newChanges[string, holding.Change](len(facts))
	for _, fact := range facts {
		switch e := fact.Event.(type) {
		case holding.Credited:
			*latest.of(fact.Stream) = holding.Change(e)
		case holding.Debited:
			*latest.of(fact.Stream) = holding.Change(e)
		}
	}
	held := latest.rows[:0]
	for _, change := range latest.rows {
		if change.Held > 0 {
			held = append(held, change)
		} else {
			queue.Queue(`DELETE FROM holdings WHERE customer_id = $1 AND sku = $2`, change.Customer, change.SKU)
		}
	}
	queue.Queue(`
		INSERT INTO holdings SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::bigint[]) * 0.0001, unnest($4::bigint[]) * 0.0001
		ON CONFLICT (customer_id, sku) DO UPDATE SET quantity = excluded.quantity, average_cost = excluded.average_cost`,
		database.Column(held, func(c *holding.Change) string { return c.Customer }),
		database.Column(held, func(c *holding.Change) string { return c.SKU }),
		database.Column(held, func(c *holding.Change) int64 { return int64(c.Held) }),
		database.Column(held, func(c *holding.Change) int64 { return int64(c.AverageCost) }))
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
