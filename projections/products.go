package projections

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/product"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// Products has a row for each product, as it is now.
var Products = &eventstore.Projection{
	Name: "products", Version: 1,
	Table: `CREATE TABLE products (
		sku text COLLATE "C" PRIMARY KEY, name text NOT NULL, price numeric NOT NULL, step numeric NOT NULL,
		fulfilment text NOT NULL, buyback_price numeric, track_stock boolean NOT NULL, max_per_customer numeric,
		attributes json, active boolean NOT NULL, search text NOT NULL)`,
	Events: product.Events,
	Apply:  applyProducts,
}

func applyProducts(queue *pgx.Batch, facts []eventstore.Fact) {
	type row = product.Listed
	latest := newChanges[string, row](len(facts))
	for _, fact := range facts {
		listed := fact.Event.(row)
		*latest.of(listed.SKU) = listed
	}
	rows := latest.rows
	queue.Queue(`DELETE FROM products WHERE sku = ANY ($1)`, latest.keys)
	queue.Queue(`
		INSERT INTO products
		SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::bigint[]) * 0.0001, unnest($4::bigint[]) * 0.0001, unnest($5::text[]),
		       unnest($6::bigint[]) * 0.0001, unnest($7::boolean[]), nullif(unnest($8::bigint[]), 0) * 0.0001,
		       nullif(unnest($9::text[]), '')::json, unnest($10::boolean[]), unnest($11::text[])`,
		latest.keys,
		database.Column(rows, func(p *row) string { return p.Name }),
		database.Column(rows, func(p *row) int64 { return int64(p.Price) }),
		database.Column(rows, func(p *row) int64 { return int64(p.Step) }),
		database.Column(rows, func(p *row) string { return string(p.Fulfilment) }),
		database.Column(rows, func(p *row) *int64 { return (*int64)(p.BuybackPrice) }),
		database.Column(rows, func(p *row) bool { return p.TrackStock }),
		database.Column(rows, func(p *row) int64 { return int64(p.MaxPerCustomer) }),
		database.Column(rows, func(p *row) string { return string(p.Attributes) }),
		database.Column(rows, func(p *row) bool { return p.Active }),
		database.Column(rows, func(p *row) string { return strings.ToLower(p.SKU + "\n" + p.Name) }))
}

// A ProductFilter selects products.
type ProductFilter struct {
	Search   string // words that the SKU or the name must all contain, in any letter case
	Inactive bool   // too
	After    string // a SKU
}

// FindProducts lists products by SKU. Letter case is folded in Go, as the database's locale may know only ASCII.
func FindProducts(ctx context.Context, store *eventstore.Store, f ProductFilter, limit int) ([]product.Product, error) {
	literal := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
	words := strings.Fields(strings.ToLower(f.Search))
	return eventstore.Select(ctx, store, Products, pgx.RowToStructByPos[product.Product], `
		SELECT sku, name, (price * 10000)::bigint, (step * 10000)::bigint, fulfilment, (buyback_price * 10000)::bigint,
		       track_stock, coalesce(max_per_customer * 10000, 0)::bigint, attributes, active
		FROM products WHERE sku > $1 AND (active OR $2) AND search LIKE ALL ($3::text[]) ORDER BY sku LIMIT $4`,
		f.After, f.Inactive, database.Column(words, func(word *string) string { return "%" + literal.Replace(*word) + "%" }), limit)
}
