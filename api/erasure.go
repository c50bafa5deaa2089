package api

import (
	"context"
	"time"

	"example.com/till/aggregates/refusal"
	"example.com/till/projections"
)

// An eraser removes what one database knows of a customer's person. It can be repeated.
type eraser func(ctx context.Context, customer string) error

// erasers lists them in the order in which they run. Identity is first, since it shuts the customer out.
// An order may come in just before that, and still needs its address, so open orders are looked for again.
// A service that keeps personal details in plain tables adds its own to the literal.
func (g *gateway) erasers() []eraser {
	all := []eraser{g.refuseOpenOrders, g.Identity.Erase, g.Notifications.Erase, g.refuseOpenOrders}
	for _, log := range g.Logs {
		all = append(all, log.Erase)
	}
	return all
}

// eraseCustomer stops at a database that is down, and a repeat does the rest.
func (g *gateway) eraseCustomer(ctx context.Context, in *OfCustomer) (*nothing, error) {
	customer := string(in.ID)
	for _, erase := range g.erasers() {
		if err := erase(ctx, customer); err != nil {
			return nil, err
		}
	}
	return &nothing{}, nil
}

func (g *gateway) refuseOpenOrders(ctx context.Context, customer string) error {
	open, err := g.Orders.List(ctx, projections.OrderFilter{Customer: customer, Open: true}, time.Time{}, 1)
	if len(open) > 0 {
		return refusal.New(refusal.OpenOrders, "order %s is still open; let it end or cancel it, then repeat this request", open[0].ID)
	}
	return err
}
