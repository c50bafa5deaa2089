package api

import (
	"context"
	"time"

	"example.com/till/aggregates/refusal"
	"example.com/till/projections"
)

// eraseCustomer stops at a database that is down, and a repeat does the rest.
func (g *gateway) eraseCustomer(ctx context.Context, in *OfCustomer) (*nothing, error) {
	customer := string(in.ID)
	if err := g.refuseOpenOrders(ctx, customer); err != nil {
		return nil, err
	}
	if err := g.shutOut(ctx, customer); err != nil {
		return nil, err
	}
	// An order may have come in just before that, and still needs its address.
	if err := g.refuseOpenOrders(ctx, customer); err != nil {
		return nil, err
	}
	for _, log := range g.Logs {
		if err := log.Erase(ctx, customer); err != nil {
			return nil, err
		}
	}
	return &nothing{}, nil
}

// shutOut ends the customer's credentials and then their webhooks, and forgets the details of both.
func (g *gateway) shutOut(ctx context.Context, customer string) error {
	if err := g.Identity.Erase(ctx, customer); err != nil {
		return err
	}
	return g.Notifications.Erase(ctx, customer)
}

func (g *gateway) refuseOpenOrders(ctx context.Context, customer string) error {
	open, err := g.Orders.List(ctx, projections.OrderFilter{Customer: customer, Open: true}, time.Time{}, 1)
	if len(open) > 0 {
		return refusal.New(refusal.OpenOrders, "order %s is still open; let it end or cancel it, then repeat this request", open[0].ID)
	}
	return err
}
