package api

import (
	"cmp"
	"context"

	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/value"
	books "example.com/till/aggregates/wallet"
	"example.com/till/projections"
)

func (g *gateway) walletRoutes() {
	me := g.section("Wallets", customers)
	route(me, "GET /me/wallet", "Get your balance", g.getWallet)
	route(me, "GET /me/holdings", "List what you hold", g.listHoldings)
	route(me, "POST /me/holdings/{sku}/consume", "Use up units of a holding", g.consume, 201, 200)
	route(me, "POST /desk/sell", "Sell units of a holding back to the shop", g.sell, 201, 200)
	admin := g.section("Wallets", admins)
	route(admin, "POST /customers/{id}/deposits", "Add credit to a wallet", g.transfer("deposit", g.Wallet.Deposit), 201, 200)
	route(admin, "POST /customers/{id}/withdrawals", "Pay credit out of a wallet", g.transfer("withdrawal", g.Wallet.Withdraw), 201, 200)
	route(admin, "POST /deposits/{id}/reverse", "Give a deposit back to its source, even if it has been spent", g.reverse, 201, 200)
}

type getWallet struct {
	At instant `query:"at" doc:"As of this time"`
}

type walletView struct {
	Balance  value.Amount `json:"balance"`
	Currency string       `json:"currency"`
}

func (g *gateway) getWallet(ctx context.Context, in *getWallet) (*reply[walletView], error) {
	balance, err := g.Wallet.Balance(ctx, callOf(ctx).customer, in.At.time)
	return answer(walletView{balance, g.Currency}, err)
}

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
	used, replayed, err := g.Wallet.Consume(ctx, holding.Consumption{
		ID: in.Key.movementID("consumption", customer), Customer: customer, SKU: string(in.SKU), Quantity: in.Body.Quantity.value,
	})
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
	s, replayed, err := g.Wallet.Sell(ctx, offer, noOffer)
	return once(saleView{s.ID, s.SKU, s.Quantity, s.UnitPrice, s.Proceeds, s.Held, s.Balance}, replayed, err)
}

type newTransfer struct {
	Amount    positive[value.Amount] `json:"amount"`
	Source    id                     `json:"source,omitzero" doc:"Names the account funding:{source}; external unless given"`
	Reference text                   `json:"reference,omitzero" maxLength:"2000"`
}

type moveCredit struct {
	OfCustomer
	Idempotent
	Body newTransfer
}

type transferView struct {
	ID      string       `json:"id"`
	Amount  value.Amount `json:"amount"`
	Source  string       `json:"source"`
	Balance value.Amount `json:"balance" doc:"Just after the transfer"`
}

func (g *gateway) transfer(
	operation string, move func(context.Context, books.Transfer, string) (books.Transfer, bool, error),
) func(context.Context, *moveCredit) (*made[transferView], error) {
	return func(ctx context.Context, in *moveCredit) (*made[transferView], error) {
		customer := string(in.ID)
		if err := g.Identity.MustExist(ctx, customer); err != nil {
			return nil, err
		}
		t, replayed, err := move(ctx, books.Transfer{
			ID: in.Key.movementID(operation, customer), Customer: customer,
			Amount: in.Body.Amount.value, Source: cmp.Or(string(in.Body.Source), "external"),
		}, string(in.Body.Reference))
		return once(transferView{t.ID, t.Amount, t.Source, t.Balance}, replayed, err)
	}
}

// A reversal needs no key: the deposit's id makes it happen once.
type reverseDeposit struct {
	ID uuidParam `path:"id"`
	Idempotent
	Body *because
}

type reversalView struct {
	ID       string       `json:"id" doc:"The deposit's"`
	Customer string       `json:"customer_id"`
	Source   string       `json:"source"`
	Taken    value.Amount `json:"taken" doc:"From the wallet"`
	Lost     value.Amount `json:"lost" doc:"The rest of the deposit, booked to losses"`
	Balance  value.Amount `json:"balance" doc:"Just after the reversal"`
}

func (g *gateway) reverse(ctx context.Context, in *reverseDeposit) (*made[reversalView], error) {
	reversed, replayed, err := g.Wallet.Reverse(ctx, string(in.ID), in.Body.reason())
	return once(reversalView(reversed), replayed, err)
}
