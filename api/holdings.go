package api

import (
	"context"
	"errors"
	"slices"

	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

type holdingView struct {
	SKU         string         `json:"sku"`
	Quantity    value.Quantity `json:"quantity"`
	AverageCost value.Price    `json:"average_cost"`
}

func (g *gateway) listHoldings(ctx context.Context, in *Paged[keyCursor]) (*reply[list[holdingView]], error) {
	held, err := g.Wallet.Holdings(ctx, callOf(ctx).customer, in.After.key, in.fetch())
	return answer(listOf(held, in.Limit,
		func(h projections.Holding) holdingView { return holdingView(h) },
		func(h projections.Holding) string { return afterKey(h.SKU) }), err)
}

type consumptionView struct {
	ID       string         `json:"id"`
	SKU      string         `json:"sku"`
	Quantity value.Quantity `json:"quantity"`
	Held     value.Quantity `json:"held" doc:"What is left"`
}

func (g *gateway) consume(ctx context.Context, in *moveUnits) (*made[consumptionView], error) {
	customer := callOf(ctx).customer
	asked := holding.Consumption{
		ID: in.Key.movementID("consumption", customer), Customer: customer, SKU: string(in.SKU), Quantity: in.Body.Quantity.value,
	}
	used, replayed, err := afterCaptures(ctx, g, func() (holding.Consumption, bool, error) { return g.Wallet.Consume(ctx, asked) })
	return once(consumptionView{used.ID, used.SKU, used.Quantity, used.Held}, replayed, err)
}

type sellUnits struct {
	Idempotent
	Body unitsOf
}

type unitsOf struct {
	SKU      id                       `json:"sku"`
	Quantity positive[value.Quantity] `json:"quantity"`
}

type saleView struct {
	ID        string         `json:"id"`
	SKU       string         `json:"sku"`
	Quantity  value.Quantity `json:"quantity"`
	UnitPrice value.Price    `json:"unit_price"`
	Proceeds  value.Amount   `json:"proceeds"`
	Held      value.Quantity `json:"held" doc:"What is left"`
	Balance   value.Amount   `json:"balance" doc:"Just after the sale"`
}

func (g *gateway) sell(ctx context.Context, in *sellUnits) (*made[saleView], error) {
	customer := callOf(ctx).customer
	offer, noOffer := g.Catalog.Offer(ctx, holding.Sale{
		ID: in.Key.movementID("sale", customer), Customer: customer, SKU: string(in.Body.SKU), Quantity: in.Body.Quantity.value,
	})
	s, replayed, err := afterCaptures(ctx, g, func() (holding.Sale, bool, error) { return g.Wallet.Sell(ctx, offer, noOffer) })
	return once(saleView{s.ID, s.SKU, s.Quantity, s.UnitPrice, s.Proceeds, s.Held, s.Balance}, replayed, err)
}

// afterCaptures tries again what found too little in a holding, once the wallet has heard of the
// orders that have completed. So units can be used as soon as their order shows completed.
func afterCaptures[Made any](ctx context.Context, g *gateway, try func() (Made, bool, error)) (_ Made, replayed bool, _ error) {
	made, replayed, err := try()
	if refused, ok := errors.AsType[*refusal.Error](err); !ok || refused.Code != refusal.OverHolding {
		return made, replayed, err
	}
	ctx, cancel := context.WithTimeout(ctx, completionWait)
	defer cancel()
	// The second try decides, however far the relay has come.
	_ = g.Relays[slices.IndexFunc(g.Relays, func(r *eventstore.Relay) bool { return r.Name() == "orders-to-wallet" })].Drain(ctx)
	return try()
}
