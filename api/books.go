package api

import (
	"context"
	"net/http"
	"time"

	"example.com/till/aggregates/order"
	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
	"example.com/till/internal/audit"
	"example.com/till/projections"
)

func (g *gateway) bookRoutes() {
	admin := g.section("Books", admins)
	route(admin, "GET /trial-balance", "List every account's balance; together they are zero", g.getTrialBalance)
	route(admin, "GET /audit", "Check the books against the raw logs", g.getAudit)
	route(admin, "POST /orders/{id}/acknowledge", "Take an order's incident off the audit's list", g.acknowledgeIncident)
	route(g.section("Operations", admins), "GET /stats", "Count the orders that are not settled", g.getStats)
	route(section{g, "Operations", "", admins}, "GET /metrics", "Get metrics for Prometheus", g.getMetrics, 200).alsoAs("text/plain")
}

type getTrialBalance struct {
	Paged[keyCursor]
	At instant `query:"at" doc:"As of just before this time, which must have come"`
}

type balanceView struct {
	Account wallet.Account `json:"account"`
	Balance value.Amount   `json:"balance"`
}

func (g *gateway) getTrialBalance(ctx context.Context, in *getTrialBalance) (*reply[list[balanceView]], error) {
	balances, err := g.Wallet.TrialBalance(ctx, in.At.time, wallet.Account(in.After.key), in.fetch())
	return answer(listOf(balances, in.Limit,
		func(b projections.Balance) balanceView { return balanceView(b) },
		func(b projections.Balance) string { return afterKey(string(b.Account)) }), err)
}

// getAudit takes as long as the logs need. Audits take turns, since each holds connections and memory.
func (g *gateway) getAudit(ctx context.Context, _ *nothing) (*reply[audit.Report], error) {
	c := callOf(ctx)
	_ = http.NewResponseController(c).SetWriteDeadline(time.Time{})
	ctx, cancel := g.unhurried(c)
	defer cancel()
	if err := g.auditing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer g.auditing.Release(1)
	return answer(g.Audit(ctx))
}

func (g *gateway) acknowledgeIncident(ctx context.Context, in *OfOrder) (*reply[orderView], error) {
	acknowledged, err := g.Orders.Acknowledge(ctx, string(in.ID))
	return answer(showOrder(acknowledged), err)
}

type statsView struct {
	Unsettled map[order.Status]backlogView `json:"unsettled" doc:"By status; under failed, those whose stock or money is not back yet"`
}

type backlogView struct {
	Count     int64   `json:"count"`
	OldestAge float64 `json:"oldest_age_seconds" doc:"Since the first of them was placed"`
}

func (g *gateway) getStats(ctx context.Context, _ *nothing) (*reply[statsView], error) {
	backlogs, err := g.Orders.Unsettled(ctx)
	view := statsView{Unsettled: map[order.Status]backlogView{}}
	for _, b := range backlogs {
		view.Unsettled[b.Status] = backlogView{b.Count, b.Age.Seconds()}
	}
	return answer(view, err)
}

func (g *gateway) getMetrics(ctx context.Context, _ *nothing) (*nothing, error) {
	c := callOf(ctx)
	g.Metrics.ServeHTTP(c, c.request)
	return nil, nil
}
