package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/projections"
	"example.com/till/services/orders"
)

func (g *gateway) orderRoutes() {
	route(g.section("Orders", customers), "POST /orders", "Place an order", g.placeOrder, 202, 201, 200)
	own := g.section("Orders", owners)
	route(own, "GET /orders", "List your orders, newest first", g.listOwnOrders)
	route(own, "GET /orders/{id}", "Get an order", g.getOrder)
	route(own, "POST /orders/{id}/cancel", "Cancel an order, unless its goods have left", g.cancelOrder, 202)
	admin := g.section("Orders", admins)
	route(admin, "GET /orders", "List all orders, newest first", g.listOrders)
	route(admin, "POST /orders/{id}/fail", "Force an open order to fail", g.forceOrder)
}

// Waiting documents the header that the gateway reads for every call.
type Waiting struct {
	Prefer string `header:"Prefer" example:"wait=10" doc:"wait=N holds the answer for up to N seconds (at most 60) until the order has completed or failed"`
}

// OfOrder is part of every request about one order.
type OfOrder struct {
	ID uuidParam `path:"id"`
}

type waitForOrder struct {
	OfOrder
	Waiting
}

type newOrder struct {
	Lines     []newLine             `json:"lines" minItems:"1" maxItems:"2000"`
	MaxTotal  decimal[value.Amount] `json:"max_total,omitzero" doc:"Refuse the order if it costs more"`
	Reference text                  `json:"reference,omitzero" maxLength:"2000"`
	ShipTo    object                `json:"ship_to,omitzero"`
}

type newLine struct {
	SKU       id                       `json:"sku"`
	Quantity  positive[value.Quantity] `json:"quantity"`
	UnitPrice decimal[value.Price]     `json:"unit_price,omitzero" doc:"In place of the catalog's price; admin keys only"`
}

type placeOrder struct {
	Idempotent
	Waiting
	Body newOrder
}

type placedOrder struct {
	Status   int
	Location string `header:"Location"`
	Replayed string `header:"Idempotent-Replayed"`
	Body     orderView
}

func (g *gateway) placeOrder(ctx context.Context, in *placeOrder) (*placedOrder, error) {
	c := callOf(ctx)
	wanted, err := wantedLines(in.Body.Lines, c.caller.IsAdmin())
	if err != nil {
		return nil, err
	}
	request := order.Request{
		ID: in.Key.orderID(g.Orders.IDSalt(), c.customer), Customer: c.customer, Lines: wanted, MaxTotal: in.Body.MaxTotal.optional(), Origin: c.id,
	}
	quoted, err := g.quote(ctx, request)
	if err != nil {
		return nil, err
	}
	details := orders.Details{Reference: string(in.Body.Reference), ShipTo: string(in.Body.ShipTo)}
	placed, replayed, err := g.Orders.Place(ctx, request, quoted, details, c.wait)
	out := &placedOrder{Status: http.StatusAccepted, Location: "/api/v1/orders/" + placed.ID, Body: showOrder(placed)}
	if replayed {
		out.Status, out.Replayed = http.StatusOK, "true"
	} else if placed.Ended() {
		out.Status = http.StatusCreated
	}
	return out, err
}

func wantedLines(lines []newLine, mayPrice bool) ([]events.Wanted, error) {
	wanted := make([]events.Wanted, len(lines))
	for i, line := range lines {
		if line.UnitPrice.given && !mayPrice {
			return nil, refusal.OfField(forbidden, fmt.Sprintf("lines[%d].unit_price", i), "only an admin key may set a price")
		}
		wanted[i] = events.Wanted{SKU: string(line.SKU), Quantity: line.Quantity.value, UnitPrice: line.UnitPrice.optional()}
	}
	return wanted, nil
}

// A request that can do without the catalog waits this long for it.
const catalogPatience = time.Second

// quote fails only for an order that is known to be new. A repeat needs no catalog,
// and a refusal would tell its caller that nothing was bought.
func (g *gateway) quote(ctx context.Context, request order.Request) ([]events.Line, error) {
	briefly, cancel := context.WithTimeout(ctx, catalogPatience)
	defer cancel()
	quoted, unquoted := g.Catalog.Quote(briefly, request.Lines)
	if unquoted == nil {
		return quoted, nil
	}
	earlier, err := g.Orders.State(ctx, request.ID)
	switch {
	case err != nil || earlier.Exists():
		return nil, err
	case errors.Is(unquoted, context.DeadlineExceeded):
		return g.Catalog.Quote(ctx, request.Lines)
	}
	return nil, unquoted
}

func (g *gateway) getOrder(ctx context.Context, in *waitForOrder) (*reply[orderView], error) {
	c := callOf(ctx)
	found, err := g.Orders.Await(ctx, string(in.ID), c.customer, c.wait)
	return answer(showOrder(found), err)
}

func (g *gateway) cancelOrder(ctx context.Context, in *waitForOrder) (*reply[orderView], error) {
	c := callOf(ctx)
	cancelled, err := g.Orders.Cancel(ctx, string(in.ID), c.customer, c.wait)
	return answer(showOrder(cancelled), err)
}

type because struct {
	Reason text `json:"reason,omitzero" maxLength:"2000"`
}

type failOrder struct {
	OfOrder
	Body *because
}

func (b *because) reason() string {
	if b == nil {
		return ""
	}
	return string(b.Reason)
}

func (g *gateway) forceOrder(ctx context.Context, in *failOrder) (*reply[orderView], error) {
	failed, err := g.Orders.Force(ctx, string(in.ID), in.Body.reason())
	if err == nil && failed.Reason == events.Forced {
		// So that, unless shipping is behind, a dispatch after this answer is refused.
		g.Shipping.AwaitDecision(ctx, failed.ID, time.Second)
	}
	return answer(showOrder(failed), err)
}

// OrderPage is part of every request for a list of orders.
type OrderPage struct {
	Paged[positionCursor]
	Status order.Status `query:"status" enum:"submitted,stock_reserved,shipping,cancelling,completed,failed"`
}

func (g *gateway) listOwnOrders(ctx context.Context, in *OrderPage) (*reply[list[orderView]], error) {
	return g.pageOfOrders(ctx, in, projections.OrderFilter{Customer: callOf(ctx).customer}, time.Time{})
}

type listOrders struct {
	OrderPage
	Settled   string `query:"settled" enum:"true,false"`
	Customer  id     `query:"customer_id"`
	Reference text   `query:"reference"`
	OlderThan age    `query:"older_than" example:"15m"`
}

func (g *gateway) listOrders(ctx context.Context, in *listOrders) (*reply[list[orderView]], error) {
	filter := projections.OrderFilter{Customer: string(in.Customer), Reference: string(in.Reference)}
	if in.Settled != "" {
		filter.Settled = new(in.Settled == "true")
	}
	return g.pageOfOrders(ctx, &in.OrderPage, filter, in.OlderThan.ago())
}

func (g *gateway) pageOfOrders(ctx context.Context, in *OrderPage, filter projections.OrderFilter, before time.Time) (*reply[list[orderView]], error) {
	filter.Status, filter.Before = in.Status, in.After.position
	refs, err := g.Orders.List(ctx, filter, before, in.fetch())
	if err != nil {
		return nil, err
	}
	return answer(fill(refs, in.Limit, func(ids []string) (views []orderView, err error) {
		found, err := g.Orders.GetAll(ctx, ids...)
		for _, o := range found {
			if filter.Selects(o.Order) {
				views = append(views, showOrder(o))
			}
		}
		return views, err
	}))
}
