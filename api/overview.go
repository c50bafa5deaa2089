package api

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/invoice"
	"example.com/till/aggregates/value"
	"example.com/till/internal/database"
	"example.com/till/projections"
)

// consoleRoutes were made for the console, and serve any other dashboard as well.
func (g *gateway) consoleRoutes() {
	route(g.section("Keys", admins), "GET /me", "See what your admin key may do", getPowers)
	route(g.section("Operations", admins), "GET /stats/activity", "Count and time the orders of the latest intervals", g.getActivity)
	route(g.section("Invoices", admins), "GET /invoices/newest", "List invoices, or the credit notes of returns, newest first", g.listNewestInvoices)
}

type powersView struct {
	KeyID  string   `json:"key_id"`
	Scopes scopes   `json:"scopes,omitzero" doc:"Only if the key is limited"`
	Routes []string `json:"routes" doc:"Those that it may call, each as a method and a path"`
}

func getPowers(ctx context.Context, _ *nothing) (*reply[powersView], error) {
	caller := callOf(ctx).caller
	view := powersView{KeyID: caller.KeyID}
	if limited := !caller.HasAny(nil); limited {
		view.Scopes = slices.DeleteFunc(slices.Clone(anyScope), func(s scope) bool { return !caller.HasAny(scopes{s}) })
	}
	for route, needs := range routeScopes {
		if caller.HasAny(needs) {
			view.Routes = append(view.Routes, route)
		}
	}
	slices.Sort(view.Routes)
	return answer(view, nil)
}

type getActivity struct {
	Step  int     `query:"step" default:"60" minimum:"1" maximum:"86400" doc:"Seconds in an interval"`
	Limit int     `query:"limit" default:"60" minimum:"1" maximum:"120"`
	From  instant `query:"from" doc:"Leave out the intervals that had ended by then. To poll, pass the start of the last one."`
}

type activityView struct {
	Start     time.Time                `json:"start"`
	Placed    int64                    `json:"placed"`
	Completed int64                    `json:"completed"`
	Failed    map[events.Failure]int64 `json:"failed" doc:"By failure code"`
	Median    *float64                 `json:"median_seconds" doc:"From placing to completion, to within 5%"`
	P95       *float64                 `json:"p95_seconds"`
}

func (g *gateway) getActivity(ctx context.Context, in *getActivity) (*reply[list[activityView]], error) {
	found, err := g.Orders.Activity(ctx, in.bounds(time.Now()))
	return answer(list[activityView]{Items: database.Column(found, func(a *projections.Activity) activityView {
		return activityView{a.Start, a.Placed, a.Completed, a.Failed, a.Median, a.P95}
	})}, err)
}

// bounds begins a new interval a second late, so that the commits of the one before have landed when a poller lets go of it.
func (in *getActivity) bounds(now time.Time) []time.Time {
	step := time.Duration(in.Step) * time.Second
	last := now.UTC().Add(-time.Second).Truncate(step)
	bounds := []time.Time{last, last.Add(step)}
	for len(bounds) <= in.Limit && bounds[0].After(in.From.time) {
		bounds = slices.Insert(bounds, 0, bounds[0].Add(-step))
	}
	return bounds
}

type listNewestInvoices struct {
	Paged[positionCursor]
	Kind invoice.Kind `query:"kind" default:"invoice" enum:"invoice,credit_note"`
}

type invoiceTotalView struct {
	Number   int64        `json:"number"`
	Order    string       `json:"order_id"`
	Customer string       `json:"customer_id"`
	Total    value.Amount `json:"total" doc:"Negative in a credit note"`
	Currency string       `json:"currency"`
	IssuedAt time.Time    `json:"issued_at"`
	Corrects int64        `json:"invoice_number,omitzero" doc:"The invoice that a credit note corrects"`
	Return   string       `json:"return_id,omitzero"`
}

func (g *gateway) listNewestInvoices(ctx context.Context, in *listNewestInvoices) (*reply[list[invoiceTotalView]], error) {
	found, err := g.Invoicing.Newest(ctx, in.Kind, cmp.Or(in.After.position, math.MaxInt64), in.fetch())
	return answer(listOf(found, in.Limit,
		func(d projections.Document) invoiceTotalView {
			return invoiceTotalView{d.Number, d.Order, d.Customer, d.Total, d.Currency, d.IssuedAt.UTC(), d.Corrects, d.Return}
		},
		func(d projections.Document) string { return afterPosition(d.Number) }), err)
}
