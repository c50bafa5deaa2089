package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/reservation"
	"example.com/till/aggregates/stock"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// StockLevels has a row for each product that has had stock.
var StockLevels = &eventstore.Projection{
	Name: "stock_levels", Version: 1,
	Table: `CREATE TABLE stock_levels (
		sku text COLLATE "C" PRIMARY KEY, on_hand numeric NOT NULL, reserved numeric NOT NULL) WITH (fillfactor = 50)`,
	Events: []eventstore.Event{
		events.StockReserved{},
		reservation.StockCommitted{},
		events.StockReleased{},
		stock.Received{},
		stock.WrittenOff{},
		reservation.StockReturned{},
		stock.Restocked{},
	},
	Apply: applyStockLevels,
}

// A Level is how much of a product there is.
type Level struct {
	OnHand, Reserved value.Quantity
}

type levelChanges struct{ changes[string, Level] }

func (c *levelChanges) add(sku string, onHand, reserved value.Quantity) {
	level := c.of(sku)
	level.OnHand, level.Reserved = value.Add(level.OnHand, onHand), value.Add(level.Reserved, reserved)
}

// addItems adds each item's quantity times the factors.
func (c *levelChanges) addItems(items []events.Item, onHand, reserved value.Quantity) {
	for _, item := range items {
		if !item.Untracked {
			c.add(item.SKU, onHand*item.Quantity, reserved*item.Quantity)
		}
	}
}

func applyStockLevels(queue *pgx.Batch, facts []eventstore.Fact) {
	c := levelChanges{newChanges[string, Level](len(facts) / 2)}
	for _, fact := range facts {
		switch e := fact.Event.(type) {
		case events.StockReserved:
			c.addItems(e.Items, 0, +1)
		case events.StockReleased:
			c.addItems(e.Items, 0, -1)
		case reservation.StockCommitted:
			c.addItems(e.Items, -1, -1)
		case reservation.StockReturned:
			if e.Restock {
				c.addItems(e.Items, +1, 0)
			}
		case stock.Restocked:
			c.add(e.SKU, e.Quantity, 0)
		case stock.Received:
			c.add(e.SKU, e.Quantity, 0)
		case stock.WrittenOff:
			c.add(e.SKU, -e.Quantity, 0)
		}
	}
	queue.Queue(`
		INSERT INTO stock_levels AS s SELECT unnest($1::text[]), unnest($2::bigint[]) * 0.0001, unnest($3::bigint[]) * 0.0001
		ON CONFLICT (sku) DO UPDATE SET on_hand = s.on_hand + excluded.on_hand, reserved = s.reserved + excluded.reserved`,
		c.keys,
		database.Column(c.rows, func(l *Level) int64 { return int64(l.OnHand) }),
		database.Column(c.rows, func(l *Level) int64 { return int64(l.Reserved) }))
}

// LevelOf returns a product's level, and whether it has ever had stock.
func LevelOf(ctx context.Context, store *eventstore.Store, sku string) (Level, bool, error) {
	levels, err := eventstore.Select(ctx, store, StockLevels, pgx.RowToStructByPos[Level],
		`SELECT (on_hand * 10000)::bigint, (reserved * 10000)::bigint FROM stock_levels WHERE sku = $1`, sku)
	if len(levels) == 0 {
		return Level{}, false, err
	}
	return levels[0], true, err
}
