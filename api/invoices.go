package api

import (
	"context"
	"time"

	"example.com/till/aggregates/invoice"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// An invoice follows its order's completion by milliseconds. A caller who asks in between is kept waiting for it.
const invoiceWait = 2 * time.Second

func (g *gateway) invoiceRoutes() {
	route(g.section("Invoices", owners), "GET /orders/{id}/invoice", "Get a completed order's invoice", g.getInvoice)
	route(g.section("Invoices", admins), "GET /invoices", "List invoices by number", g.listInvoices)
}

type invoiceView struct {
	Number   int64        `json:"number"`
	Order    string       `json:"order_id"`
	Customer string       `json:"customer_id"`
	Lines    []lineView   `json:"lines"`
	Total    value.Amount `json:"total"`
	Currency string       `json:"currency"`
	IssuedAt time.Time    `json:"issued_at"`
}

func (i invoiceView) lineCount() int { return len(i.Lines) }

func showInvoice(i invoice.Invoice) invoiceView {
	return invoiceView{i.Number, i.Order, i.Customer, showLines(i.Lines), i.Total, i.Currency, i.IssuedAt}
}

func (g *gateway) getInvoice(ctx context.Context, in *OfOrder) (*reply[invoiceView], error) {
	id, customer := string(in.ID), callOf(ctx).customer
	found, err := g.Invoicing.Get(ctx, id, 0)
	if err == nil && !found.Exists() {
		found, err = g.awaitInvoice(ctx, id, customer)
	}
	if err == nil && (!found.Exists() || customer != "" && customer != found.Customer) {
		err = refusal.New(refusal.NotFound, "there is no invoice for order %s", id)
	}
	return answer(showInvoice(found), err)
}

// awaitInvoice returns no invoice unless the order is the customer's and has completed.
func (g *gateway) awaitInvoice(ctx context.Context, id, customer string) (none invoice.Invoice, _ error) {
	found, err := g.Orders.GetAll(ctx, id)
	if err != nil || found[0].Status != order.Completed || customer != "" && customer != found[0].Customer {
		return none, err
	}
	return g.Invoicing.Get(ctx, id, invoiceWait)
}

func (g *gateway) listInvoices(ctx context.Context, in *Period) (*reply[list[invoiceView]], error) {
	refs, err := g.Invoicing.List(ctx, in.From.time, in.To.time, in.After.position, in.fetch())
	if err != nil {
		return nil, err
	}
	return answer(fill(refs, in.Limit, func(ids []string) (views []invoiceView, err error) {
		found, err := g.Invoicing.GetAll(ctx, ids...)
		for _, i := range found {
			views = append(views, showInvoice(i))
		}
		return views, err
	}))
}
