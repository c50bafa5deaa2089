package api

import (
	"context"
	"errors"
	"slices"

	"example.com/till/aggregates/refusal"
	"example.com/till/eventstore"
	"example.com/till/internal/inspect"
)

func (g *gateway) subscriptionRoutes() {
	admin := g.section("Operations", admins)
	route(admin, "GET /subscriptions", "List the relays and read models, with their lag", g.listSubscriptions)
	route(admin, "POST /subscriptions/{name}/pause", "Hold a subscription on every replica", g.setPaused(true))
	route(admin, "POST /subscriptions/{name}/resume", "Let a subscription go on", g.setPaused(false))
	route(admin, "GET /projections", "List the read models, with the progress of rebuilds", g.listProjections)
	route(admin, "POST /projections/{name}/rebuild", "Start to rebuild a read model", g.rebuildProjection, 202)
}

// Subscriptions returns what carries events, then the read models.
func (s Shop) Subscriptions() []eventstore.Subscription {
	return slices.Concat(s.Carriers, s.Notifications.Subscriptions(), s.Logs.Projections())
}

// OfName is part of every request about one subscription.
type OfName struct {
	Name text `path:"name"`
}

type subscriptionView struct {
	Name        string          `json:"name"`
	Kind        eventstore.Kind `json:"kind" enum:"relay,projection"`
	Source      string          `json:"source"`
	Consumer    string          `json:"consumer"`
	Position    int64           `json:"position"`
	Lag         int64           `json:"lag" doc:"Events of the source that it has not come to"`
	OldestAge   float64         `json:"oldest_age_seconds"`
	Duplicates  int64           `json:"duplicates"`
	DeadLetters int64           `json:"dead_letters"`
	Paused      bool            `json:"paused"`
	Unreachable bool            `json:"unreachable,omitzero" doc:"One of its databases is down, so the figures mean nothing"`
}

func showSubscription(s eventstore.Status) subscriptionView {
	return subscriptionView{s.Name, s.Kind, s.Source, s.Consumer, s.Position, s.Lag, s.OldestAge.Seconds(), s.Duplicates, s.DeadLetters, s.Paused, false}
}

// listSubscriptions answers during an outage too, which is when it is wanted most.
func (g *gateway) listSubscriptions(ctx context.Context, _ *nothing) (*reply[list[subscriptionView]], error) {
	return answer(list[subscriptionView]{Items: checkAll(ctx, g.Subscriptions(), func(ctx context.Context, s eventstore.Subscription) subscriptionView {
		status, err := s.Status(ctx)
		view := showSubscription(status)
		view.Unreachable = err != nil
		return view
	})}, nil)
}

func (g *gateway) setPaused(paused bool) func(context.Context, *OfName) (*reply[subscriptionView], error) {
	return func(ctx context.Context, in *OfName) (*reply[subscriptionView], error) {
		s, err := inspect.Find("subscription", string(in.Name), g.Subscriptions(), eventstore.Subscription.Name)
		if err == nil {
			err = s.SetPaused(ctx, paused)
		}
		if err != nil {
			return nil, err
		}
		status, err := s.Status(ctx)
		view := showSubscription(status)
		view.Paused, view.Unreachable = paused, err != nil
		return answer(view, nil)
	}
}

type projectionView struct {
	Name         string `json:"name"`
	Service      string `json:"service"`
	Version      int    `json:"version"`
	Position     int64  `json:"position"`
	Head         int64  `json:"head"`
	Paused       bool   `json:"paused"`
	Rebuilding   bool   `json:"rebuilding"`
	Rebuilt      *int64 `json:"rebuild_position" doc:"How far the running rebuild has come towards head"`
	RebuildError string `json:"rebuild_error,omitzero"`
}

func projectionOf(ctx context.Context, model eventstore.Subscription) (projectionView, error) {
	s, err := model.Status(ctx)
	view := projectionView{s.Name, s.Source, s.Version, s.Position, s.Position + s.Lag, s.Paused, s.Rebuilding, nil, s.RebuildError}
	if s.Rebuilding {
		view.Rebuilt = &s.Rebuilt
	}
	return view, err
}

func (g *gateway) listProjections(ctx context.Context, _ *nothing) (*reply[list[projectionView]], error) {
	var page list[projectionView]
	for _, model := range g.Logs.Projections() {
		view, err := projectionOf(ctx, model)
		if err != nil {
			return nil, err
		}
		page.Items = append(page.Items, view)
	}
	return answer(page, nil)
}

func (g *gateway) rebuildProjection(ctx context.Context, in *OfName) (*reply[projectionView], error) {
	log, model, err := g.Logs.Projection(string(in.Name))
	if err == nil {
		err = log.StartRebuild(ctx, model.Name())
	}
	if errors.Is(err, eventstore.ErrRebuilding) {
		err = refusal.New(rebuildRunning, "%v", err)
	}
	if err != nil {
		return nil, err
	}
	return answer(projectionOf(ctx, model))
}
