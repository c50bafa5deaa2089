package api

import (
	"context"
	"fmt"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

func (g *gateway) returnRoutes() {
	route(g.section("Orders", admins), "POST /orders/{id}/returns", "Take back goods of a completed order, and refund them", g.returnGoods, 201, 200)
}

type newReturn struct {
	Lines   []unitsOf `json:"lines,omitzero" minItems:"1" maxItems:"2000" doc:"All that is left, unless given"`
	Restock bool      `json:"restock" doc:"Whether the goods can be sold again"`
	Reason  text      `json:"reason,omitzero" maxLength:"2000"`
}

type returnGoods struct {
	OfOrder
	Idempotent
	Body newReturn
}

type returnView struct {
	ID      string             `json:"id"`
	Order   string             `json:"order_id"`
	Lines   []returnedLineView `json:"lines"`
	Amount  value.Amount       `json:"amount"`
	Restock bool               `json:"restock"`
}

type returnedLineView struct {
	SKU      string         `json:"sku"`
	Quantity value.Quantity `json:"quantity"`
	Total    value.Amount   `json:"total"`
}

func showReturn(r payment.Return) returnView {
	lines := database.Column(r.Lines, func(l *events.ReturnedLine) returnedLineView { return returnedLineView{l.SKU, l.Quantity, l.Total} })
	return returnView{r.ID, r.Order, lines, r.Amount, r.Restock}
}

func (g *gateway) returnGoods(ctx context.Context, in *returnGoods) (*made[returnView], error) {
	earned, err := g.earnedPayment(ctx, string(in.ID))
	if err == nil {
		err = g.Identity.MustExist(ctx, earned.Customer) // nobody could spend or withdraw an erased customer's refund
	}
	if err != nil {
		return nil, err
	}
	r, replayed, err := g.Wallet.Return(ctx, earned, payment.Request{
		ID: in.Key.movementID("return", earned.Customer), Order: string(in.ID), Restock: in.Body.Restock,
		Lines: database.Column(in.Body.Lines, func(l *unitsOf) events.Wanted {
			return events.Wanted{SKU: string(l.SKU), Quantity: l.Quantity.value}
		}),
	}, string(in.Body.Reason))
	if err == nil {
		// So that, unless orders is behind, the order shows the return after this answer.
		g.Orders.AwaitReturn(ctx, r.Order, r.Sequence, time.Second)
	}
	return once(showReturn(r), replayed, err)
}

// earnedPayment returns a completed order's payment. It asks orders only if the wallet has not heard of a completion.
func (g *gateway) earnedPayment(ctx context.Context, id string) (payment.Payment, error) {
	paid, err := g.Wallet.Payment(ctx, id, 0)
	if err != nil || paid.Status == payment.Earned {
		return paid, err
	}
	o, err := g.Orders.Get(ctx, id, "")
	if err != nil {
		return paid, err
	}
	if o.Status != order.Completed {
		return paid, refusal.New(refusal.NotCompleted, "order %s is %s, and only a completed one can be returned", id, o.Status)
	}
	if paid, err = g.Wallet.Payment(ctx, id, completionWait); err == nil && paid.Status != payment.Earned {
		err = fmt.Errorf("the completion of order %s has not reached the wallet: %w", id, eventstore.ErrUnavailable)
	}
	return paid, err
}
