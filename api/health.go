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
	Status string            `json:"status" enum:"ok,unavailable"`
	Checks map[string]string `json:"checks,omitempty" doc:"ok, or what is wrong, for each database"`
}

func live(context.Context, *nothing) (*reply[healthView], error) {
	return answer(healthView{Status: "ok"}, nil)
}

type readiness struct {
	Status     int
	RetryAfter string `header:"Retry-After"`
	Body       healthView
}

func (g *gateway) ready(ctx context.Context, _ *nothing) (*readiness, error) {
	out := &readiness{Status: http.StatusOK, Body: healthView{Status: "ok", Checks: map[string]string{}}}
	for name, err := range g.check(ctx) {
		if out.Body.Checks[name] = "ok"; err == nil {
			continue
		}
		out.Status, out.RetryAfter, out.Body.Status, out.Body.Checks[name] = http.StatusServiceUnavailable, "1", "unavailable", "unreachable"
		if halted, ok := errors.AsType[*eventstore.HaltError](err); ok {
			out.Body.Checks[name] = halted.Error()
		}
	}
	return out, nil
}

// check asks all databases at once, so that one that hangs hides nothing about the others.
func (g *gateway) check(ctx context.Context) map[string]error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	errs := make([]error, len(g.Stores))
	var checking sync.WaitGroup
	for i, store := range g.Stores {
		checking.Go(func() {
			if _, errs[i] = store.Head(ctx); store.Halted() != nil {
				errs[i] = store.Halted()
			}
		})
	}
	results := map[string]error{"identity": g.Identity.Ping(ctx)}
	checking.Wait()
	for i, store := range g.Stores {
		results[store.Name()] = errs[i]
	}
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
