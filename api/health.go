package api

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
)

const (
	livePath     = "/health/live"
	checkTimeout = 2 * time.Second
)

func (g *gateway) healthRoutes() {
	root := section{gateway: g, tag: "Health"}
	route(root, "GET "+livePath, "See that the process runs", live)
	route(root, "GET /health/ready", "Check every database", g.ready, 200, 503)
	route(root, "GET /health", "Check every database; the same as /health/ready", g.ready, 200, 503)
	route(root, "GET /info", "Get the version and the shop's terms", g.info)
}

type healthView struct {
	Status string            `json:"status" enum:"ok,degraded,unavailable"`
	Checks map[string]string `json:"checks,omitempty" doc:"ok, or what is wrong, for each database and the broker"`
}

func live(context.Context, *nothing) (*reply[healthView], error) {
	return answer(healthView{Status: "ok"}, nil)
}

type readiness struct {
	Status     int
	RetryAfter string `header:"Retry-After"`
	Body       healthView
}

type check struct {
	name string
	run  func(context.Context) error
}

func (g *gateway) ready(ctx context.Context, _ *nothing) (*readiness, error) {
	checks := []check{{"identity", g.Identity.Ping}, {"notifications", g.Notifications.Ping}}
	for _, log := range g.Logs {
		checks = append(checks, check{log.Name(), log.Ping})
	}
	out := &readiness{Status: http.StatusOK, Body: healthView{Status: "ok", Checks: map[string]string{}}}
	for i, err := range checkAll(ctx, checks, runCheck) {
		if out.Body.Checks[checks[i].name] = verdict(err); err != nil {
			out.Status, out.RetryAfter, out.Body.Status = http.StatusServiceUnavailable, "1", "unavailable"
		}
	}
	g.checkExtras(ctx, &out.Body)
	return out, nil
}

// checkExtras leaves the process ready, since no other replica would do better. Without
// the rate limits' counter admin keys work on, and without the broker orders wait in the log.
func (g *gateway) checkExtras(ctx context.Context, health *healthView) {
	var checks []check
	if g.RateLimits.Counter != nil {
		checks = append(checks, check{"rate_limits", g.RateLimits.Counter.Ping})
	}
	if g.Broker != nil {
		checks = append(checks, check{"broker", g.Broker.Ping})
	}
	for i, err := range checkAll(ctx, checks, runCheck) {
		if health.Checks[checks[i].name] = verdict(err); err != nil && health.Status == "ok" {
			health.Status = "degraded"
		}
	}
}

func runCheck(ctx context.Context, c check) error { return c.run(ctx) }

func verdict(err error) string {
	if halted, ok := errors.AsType[*eventstore.HaltError](err); ok {
		return halted.Error()
	}
	if err != nil {
		return "unreachable"
	}
	return "ok"
}

// checkAll asks all at once, so that a database that hangs hides nothing about the others.
func checkAll[Subject, Result any](ctx context.Context, subjects []Subject, ask func(context.Context, Subject) Result) []Result {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	results := make([]Result, len(subjects))
	var asking sync.WaitGroup
	for i, subject := range subjects {
		asking.Go(func() { results[i] = ask(ctx, subject) })
	}
	asking.Wait()
	return results
}

type infoView struct {
	Name       string       `json:"name"`
	Version    string       `json:"version"`
	Currency   string       `json:"currency"`
	OrderLimit value.Amount `json:"order_limit"`
}

func (g *gateway) info(context.Context, *nothing) (*reply[infoView], error) {
	return answer(infoView{"till", g.Version, g.Currency, g.OrderLimit}, nil)
}
