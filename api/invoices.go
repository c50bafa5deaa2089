package api

import (
	"context"
	"time"

	"example.com/till/aggregates/invoice"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/internal/database"
	"example.com/till/projections"
)

// The invoice and the capture follow an order's completion by milliseconds. A caller who comes in between is kept waiting.
const completionWait = 2 * time.Second

func (g *gateway) invoiceRoutes() {
	route(g.section("Invoices", owners), "GET /orders/{id}/invoice", "Get a completed order's invoice", g.getInvoice)
	route(g.section("Invoices", admins), "GET /invoices", "List invoices and credit notes as they were issued", g.listInvoices).alsoAs(csvType)
}

type invoiceView struct {
	Kind     invoice.Kind `json:"kind" enum:"invoice,credit_note"`
	Number   int64        `json:"number" doc:"Each kind counts from 1"`
	Order    string       `json:"order_id"`
	Customer string       `json:"customer_id"`
	Lines    []lineView   `json:"lines"`
	Total    value.Amount `json:"total" doc:"Negative in a credit note, as are its lines"`
	Currency string       `json:"currency"`
	IssuedAt time.Time    `json:"issued_at"`
	Corrects int64        `json:"invoice_number,omitzero" doc:"The invoice that a credit note corrects"`
	Return   string       `json:"return_id,omitzero"`
}

func showDocument(d invoice.Document) invoiceView {
	return invoiceView{d.Kind, d.Number, d.Order, d.Customer, showLines(d.Lines), d.Total, d.Currency, d.IssuedAt, d.Corrects, d.Return}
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
	return answer(showDocument(invoice.Document{Kind: invoice.OfSale, Invoice: found}), err)
}

// awaitInvoice returns no invoice unless the order is the customer's and has completed.
func (g *gateway) awaitInvoice(ctx context.Context, id, customer string) (none invoice.Invoice, _ error) {
	o, err := g.Orders.State(ctx, id)
	if err != nil || o.Status != order.Completed || customer != "" && customer != o.Customer {
		return none, err
	}
	return g.Invoicing.Get(ctx, id, completionWait)
}

var invoiceSheet = sheet[projections.Document]{
	columns:  []string{"kind", "number", "issued_at", "order_id", "customer_id", "total", "currency", "invoice_number", "return_id"},
	position: func(d projections.Document) int64 { return d.Position },
	cells: func(d projections.Document) []cell {
		return []cell{
			textCell(d.Kind), countCell(d.Number), timeCell(d.IssuedAt), textCell(d.Order), textCell(d.Customer),
			amountCell(d.Total), textCell(d.Currency), countCell(d.Corrects), textCell(d.Return),
		}
	},
}

func (g *gateway) listInvoices(ctx context.Context, in *Period) (*reply[list[invoiceView]], error) {
	span, err := in.span(ctx, g.Invoicing.Span)
	if err != nil {
		return nil, err
	}
	if in.wants(csvType) {
		return nil, invoiceSheet.send(ctx, g, span, g.Invoicing.Totals)
	}
	found, more, err := g.Invoicing.Documents(ctx, span, in.Limit, maxPageLines)
	page := list[invoiceView]{Items: database.Column(found, func(d *projections.Document) invoiceView { return showDocument(d.Document) })}
	if more && err == nil {
		page.Next = new(afterPosition(found[len(found)-1].Position))
	}
	return answer(page, err)
}
