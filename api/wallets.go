package api

import (
	"cmp"
	"context"
	"errors"

	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	books "example.com/till/aggregates/wallet"
)

func (g *gateway) walletRoutes() {
	me := g.section("Wallets", customers)
	route(me, "GET /me/wallet", "Get your balance", g.getWallet)
	route(me, "GET /me/holdings", "List what you hold", g.listHoldings)
	route(me, "POST /me/holdings/{sku}/consume", "Use up units of a holding", g.consume, 201, 200)
	route(me, "POST /desk/sell", "Sell units of a holding back to the shop", g.sell, 201, 200)
	admin := g.section("Wallets", admins)
	route(admin, "POST /customers/{id}/deposits", "Add credit to a wallet", transfer("deposit", g.deposit), 201, 200)
	route(admin, "POST /customers/{id}/withdrawals", "Pay credit out of a wallet", transfer("withdrawal", g.withdraw), 201, 200)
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

func (g *gateway) deposit(ctx context.Context, t books.Transfer, reference string) (_ books.Transfer, replayed bool, _ error) {
	if err := g.Identity.MustExist(ctx, t.Customer); err != nil {
		return t, false, err
	}
	return g.Wallet.Deposit(ctx, t, reference)
}

// withdraw asks who the customer is only after a refusal, so what an erased one has left can still be paid out.
func (g *gateway) withdraw(ctx context.Context, t books.Transfer, reference string) (_ books.Transfer, replayed bool, _ error) {
	made, replayed, err := g.Wallet.Withdraw(ctx, t, reference)
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == refusal.InsufficientFunds {
		err = cmp.Or(g.Identity.MustExist(ctx, t.Customer), err)
	}
	return made, replayed, err
}

func transfer(
	operation string, move func(context.Context, books.Transfer, string) (books.Transfer, bool, error),
) func(context.Context, *moveCredit) (*made[transferView], error) {
	return func(ctx context.Context, in *moveCredit) (*made[transferView], error) {
		customer := string(in.ID)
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
