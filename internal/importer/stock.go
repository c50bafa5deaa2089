package importer

import (
	"context"
	"fmt"
	"slices"

	"example.com/till/aggregates/stock"
	"example.com/till/eventstore"
	"example.com/till/services/inventory"
)

func checkStock(ctx context.Context, shop Shop, rows []*productRow) error {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r *productRow) bool { return r.stock == nil })
	receipts, err := current(ctx, shop.Inventory, inventory.Receipts, rows, func(r *productRow) string { return r.receipt.ID })
	if err != nil {
		return err
	}
	shelves, err := current(ctx, shop.Inventory, inventory.Stocks, rows, func(r *productRow) string { return r.sku })
	if err != nil {
		return err
	}
	for i, r := range rows {
		r.checkStock(receipts[i], shelves[i])
	}
	return nil
}

// checkStock decides what the row adds. A new figure for a product that has had stock could be a count,
// a correction or a delivery. Taking it for the wrong one would lose or double units, so it is refused.
func (r *productRow) checkStock(imported eventstore.Versioned[stock.Adjustment], shelf eventstore.Versioned[stock.Stock]) {
	const fix = "; empty the cell, or import the units to add with a new --delivery NAME"
	figure, opening := *r.stock, r.delivery == ""
	switch {
	case imported.Version > 0 && figure == imported.State.Quantity, opening && figure == shelf.State.Available:
	case imported.Version > 0:
		r.refuse("stock", fmt.Sprintf("differs from the %v imported before, and %v are available now"+fix, imported.State.Quantity, shelf.State.Available))
	case opening && shelf.Version > 0:
		r.refuse("stock", fmt.Sprintf("cannot be the opening stock, as the product has had stock and %v are available now"+fix, shelf.State.Available))
	case figure > 0:
		r.receipt.Quantity = figure
		if _, err := shelf.State.Receive(r.receipt); err != nil {
			r.refuse("stock", "is too much: "+reason(err))
		}
	}
}
