package api

import (
	"context"
	"net/http"
	"slices"

	"example.com/till/api/console"
)

// pages serves the console's files ahead of the rate limits, which one page's modules would use up.
func pages(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if file := console.File(r.URL.Path); file != nil && r.Method == http.MethodGet {
			tagged(file).ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func (g *gateway) consoleRoutes() {
	route(g.section("Keys", admins), "GET /me", "See what your admin key may do", getPowers)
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
