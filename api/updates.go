package api

import (
	"context"
	"io"
	"net/http"

	"example.com/till/services/orders"
)

type followOrder struct {
	OfOrder
	Resumed
}

type updates struct{ Status int }

// followOrder sends the order after each of its events, under the version as the event's id.
func (g *gateway) followOrder(ctx context.Context, in *followOrder) (*updates, error) {
	id, after := string(in.ID), in.LastEventID.position
	found, err := g.Orders.Get(ctx, id, callOf(ctx).customer)
	if err != nil {
		return nil, err
	}
	if found.Settled() && after > 0 {
		if version, err := g.Orders.Version(ctx, id); err != nil || after >= version {
			return &updates{http.StatusNoContent}, err // which tells a browser to stop reconnecting
		}
	}
	return nil, g.sendEvents(ctx, func(ctx context.Context, w io.Writer) error {
		for update, err := range g.Orders.Updates(ctx, id, after) {
			var event []byte
			if err == nil {
				event, err = appendEvent(nil, update.Version, showOrder(orders.Order{Order: update.Order, Details: found.Details}))
			}
			if err == nil {
				_, err = w.Write(event)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
