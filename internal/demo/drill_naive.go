package demo

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/product"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
	"example.com/till/internal/audit"
	"example.com/till/services/invoicing"
)

const naivePath = "/naive/orders"

func dualWrite(r *run) {
	r.step("A scratch shop is made on a Postgres of its own, with the naive checkout in front.")
	s, err := createShop(r.ctx, r.config, slog.New(slog.DiscardHandler))
	if err != nil {
		r.abort(err)
		return
	}
	r.atEnd(func(context.Context) error { return s.remove() })
	s.app.Wrap = func(till http.Handler) http.Handler { return naiveCheckout{s, r.name, till} }
	scratch, _ := r.serve(s)
	ghostInvoice(scratch)
	refusedOrder(scratch)
	r.step("The real shop has seen none of this.")
}

func ghostInvoice(r *run) {
	r.setUp(product.Instant, 10)
	r.step("Invoicing is told, and then the order's commit fails.")
	q := r.purchase(r.name)
	q.path = naivePath
	r.failCommit(q.key)
	got, _ := r.try(q)
	r.expect("The answer", status(http.StatusInternalServerError), got)
	r.expect("Asking for the order", status(http.StatusNotFound), r.probe("/api/v1/orders/"+q.key))
	r.expect("Asking for its invoice", status(http.StatusOK), r.probe("/api/v1/orders/"+q.key+"/invoice"))
	violations := r.audit().Violations
	for _, v := range violations {
		r.tell(finding{Kind: "violation", Text: v.Kind + " in " + v.Service + ": " + v.Message})
	}
	r.expect("Ghost invoices in the audit", 1, count(violations, func(v audit.Violation) bool {
		return v.Kind == audit.Orphan && v.Subject == q.key
	}))
}

func refusedOrder(r *run) {
	r.step("Invoicing is cut off, and a customer tries both checkouts.")
	r.cutOff("invoicing")
	naive, own := r.purchase(r.name), r.purchase(r.name)
	naive.path = naivePath
	got, _ := r.try(naive)
	r.expect("The naive one", status(http.StatusServiceUnavailable), got)
	got, _ = r.try(own)
	r.expect("Till's", status(http.StatusAccepted), got)
}

// naiveCheckout is what not to do: two writes, to two systems, with no transaction around them.
type naiveCheckout struct {
	*shop
	sku  string
	till http.Handler
}

func (n naiveCheckout) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == naivePath {
		if err := n.tellInvoicing(r.Context(), r.Header.Get("Idempotency-Key"), r.Header.Get("X-Customer-Id")); errors.Is(err, eventstore.ErrUnavailable) {
			refuse(w, http.StatusServiceUnavailable, "unavailable", err.Error())
			return
		} else if err != nil {
			refuse(w, http.StatusBadGateway, "not_sent", err.Error())
			return
		}
		r.URL.Path = "/api/v1/orders" // the second write
	}
	n.till.ServeHTTP(w, r)
}

func (n naiveCheckout) tellInvoicing(ctx context.Context, id, customer string) error {
	lines, err := n.app.Catalog.Quote(ctx, []events.Wanted{{SKU: n.sku, Quantity: value.Unit}})
	if err != nil {
		return err
	}
	sold := events.OrderCompleted{Order: id, Customer: customer, Lines: lines, Total: lines[0].Total}
	issue := invoicing.FromOrders(n.config.Currency)[0]
	return n.store("invoicing").Do(ctx, issue.To(sold))
}
