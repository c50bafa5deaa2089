package api

import (
	"context"
	"errors"

	"example.com/till/aggregates/stock"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
)

func (g *gateway) stockRoutes() {
	route(g.section("Stock", anyone), "GET /products/{sku}/stock", "Get a product's stock", g.getStock)
	admin := g.section("Stock", admins)
	route(admin, "POST /products/{sku}/receipts", "Add stock", g.adjust("receipt", g.Inventory.Receive), 201, 200)
	route(admin, "POST /products/{sku}/write-offs", "Remove stock that is not reserved", g.adjust("write-off", g.Inventory.WriteOff), 201, 200)
}

type stockView struct {
	OnHand    value.Quantity `json:"on_hand"`
	Reserved  value.Quantity `json:"reserved" doc:"By open orders"`
	Available value.Quantity `json:"available"`
	Unlimited bool           `json:"unlimited,omitzero" doc:"Its stock is not tracked, so the figures limit nothing"`
}

// getStock hides an inactive product from all but an admin. While the catalog is down, it shows what inventory knows.
func (g *gateway) getStock(ctx context.Context, in *OfProduct) (*reply[stockView], error) {
	level, known, err := g.Inventory.Level(ctx, string(in.SKU))
	if err != nil {
		return nil, err
	}
	view := stockView{OnHand: level.OnHand, Reserved: level.Reserved, Available: level.OnHand - level.Reserved}
	briefly, cancel := context.WithTimeout(ctx, catalogPatience)
	defer cancel()
	p, err := g.Catalog.Get(briefly, string(in.SKU))
	switch {
	case known && errors.Is(err, eventstore.ErrUnavailable):
		err = nil
	case err == nil && !p.Active:
		err = g.adminsOnly(ctx, in.SKU)
	}
	view.Unlimited = p.Exists() && !p.TrackStock
	return answer(view, err)
}

func (g *gateway) adminsOnly(ctx context.Context, sku id) error {
	if holder, err := g.identify(callOf(ctx).request.WithContext(ctx)); err != nil || holder.IsAdmin() {
		return err
	}
	return noProduct(sku)
}

type units struct {
	Quantity positive[value.Quantity] `json:"quantity"`
}

type moveUnits struct {
	OfProduct
	Idempotent
	Body units
}

type adjustmentView struct {
	ID        string         `json:"id"`
	SKU       string         `json:"sku"`
	Quantity  value.Quantity `json:"quantity"`
	Available value.Quantity `json:"available" doc:"Just after the adjustment"`
}

func (g *gateway) adjust(
	operation string, move func(context.Context, stock.Adjustment) (stock.Adjustment, bool, error),
) func(context.Context, *moveUnits) (*made[adjustmentView], error) {
	return func(ctx context.Context, in *moveUnits) (*made[adjustmentView], error) {
		sku := string(in.SKU)
		if _, err := g.Catalog.Get(ctx, sku); err != nil {
			return nil, err
		}
		a, replayed, err := move(ctx, stock.Adjustment{ID: in.Key.movementID(operation, sku), SKU: sku, Quantity: in.Body.Quantity.value})
		return once(adjustmentView(a), replayed, err)
	}
}
