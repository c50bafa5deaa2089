package api

import (
	"cmp"
	"context"
	"time"

	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/value"
	books "example.com/till/aggregates/wallet"
	"example.com/till/projections"
	"example.com/till/services/wallet"
)

func (g *gateway) walletRoutes() {
	me := g.section("Wallets", customers)
	route(me, "GET /me/wallet", "Get your balance", g.getWallet)
	route(me, "GET /me/ledger", "List the changes to your wallet, oldest first", g.listLedger)
	route(me, "GET /me/holdings", "List what you hold", g.listHoldings)
	route(me, "POST /me/holdings/{sku}/consume", "Use up units of a holding", g.consume, 201, 200)
	admin := g.section("Wallets", admins)
	route(admin, "POST /customers/{id}/deposits", "Add credit to a wallet", g.transfer("deposit", g.Wallet.Deposit), 201, 200)
	route(admin, "POST /customers/{id}/withdrawals", "Pay credit out of a wallet", g.transfer("withdrawal", g.Wallet.Withdraw), 201, 200)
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

// Period is part of every request for a list by time.
type Period struct {
	Paged[positionCursor]
	From instant `query:"from" doc:"At or after this time"`
	To   instant `query:"to" doc:"Before this time"`
}

type entryView struct {
	ID        string       `json:"id"`
	Kind      books.Kind   `json:"kind"`
	Amount    value.Amount `json:"amount" doc:"Negative if it left the wallet"`
	Balance   value.Amount `json:"balance"`
	Order     *string      `json:"order_id"`
	Reference *string      `json:"reference"`
	At        time.Time    `json:"at"`
}

func showEntry(e wallet.Entry) entryView {
	return entryView{
		ID: cmp.Or(e.ID, string(e.Kind)+"-"+e.Order), Kind: e.Kind, Amount: e.Amount, Balance: e.Balance,
		Order: orNull(e.Order), Reference: orNull(e.Reference), At: e.At.UTC(),
	}
}

func (g *gateway) listLedger(ctx context.Context, in *Period) (*reply[list[entryView]], error) {
	entries, err := g.Wallet.Ledger(ctx, callOf(ctx).customer, in.From.time, in.To.time, in.After.position, in.fetch())
	return answer(listOf(entries, in.Limit, showEntry, func(e wallet.Entry) string { return afterPosition(e.Position) }), err)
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
