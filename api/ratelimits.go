package api

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5/middleware"

	"example.com/till/aggregates/refusal"
	"example.com/till/internal/ratelimit"
)

// RateLimits says where requests are counted, and whose word on a client's address counts.
type RateLimits struct {
	Counter ratelimit.Counter // nil if they are off
	Proxies []string          // valid address ranges
}

// Close lets go of the counter.
func (l RateLimits) Close() error {
	if l.Counter == nil {
		return nil
	}
	return l.Counter.Close()
}

const (
	authPrefix   = "/api/v1/auth"
	usualKeyRate = 10 // requests a second
)

var (
	mailRule      = ratelimit.Rule{Name: "mail", Limit: 5, Window: time.Minute}
	authRule      = ratelimit.Rule{Name: "auth", Limit: 15, Window: time.Minute}
	anonymousRule = ratelimit.Rule{Name: "anonymous", Limit: 60, Window: 10 * time.Second}

	mailPaths = []string{authPrefix + "/register", authPrefix + "/password/forgot", authPrefix + "/email/resend"}
)

// limitRates counts a request before its route is known, so that it counts whatever its answer.
func (g *gateway) limitRates(next http.Handler) http.Handler {
	if g.RateLimits.Counter == nil {
		return next
	}
	byAddress := g.limitByAddress(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isHealthCheck(r) {
			next.ServeHTTP(w, r)
			return
		}
		switch holder, err := g.identify(r); {
		case err != nil:
			writeError(w, r, err)
		case holder.IsAdmin():
			next.ServeHTTP(w, r)
		case !holder.Known() || isAuthPost(r):
			byAddress.ServeHTTP(w, r)
		case g.admit(w, r, ratelimit.Rule{Name: "key", Limit: cmp.Or(holder.RateLimit, usualKeyRate), Window: time.Second}, holder.KeyID):
			next.ServeHTTP(w, r)
		}
	})
}

func (g *gateway) limitByAddress(next http.Handler) http.Handler {
	locate := middleware.ClientIPFromRemoteAddr
	if len(g.RateLimits.Proxies) > 0 {
		locate = middleware.ClientIPFromXFF(g.RateLimits.Proxies...)
	}
	return locate(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if g.admit(w, r, addressRule(r), network(r)) {
			next.ServeHTTP(w, r)
		}
	}))
}

func addressRule(r *http.Request) ratelimit.Rule {
	switch {
	case !isAuthPost(r):
		return anonymousRule
	case slices.Contains(mailPaths, r.URL.Path):
		return mailRule
	}
	return authRule
}

func isAuthPost(r *http.Request) bool {
	return r.Method == http.MethodPost && strings.HasPrefix(r.URL.Path, authPrefix+"/")
}

func isHealthCheck(r *http.Request) bool {
	return r.Method == http.MethodGet && (r.URL.Path == livePath || r.URL.Path == "/health" || r.URL.Path == "/health/ready")
}

// network names a client by its address, or in IPv6 by its /64, all of which is its to use.
func network(r *http.Request) string {
	client := middleware.GetClientIPAddr(r.Context())
	if !client.IsValid() { // a proxy that names nobody counts as itself
		peer, _ := netip.ParseAddrPort(r.RemoteAddr)
		client = peer.Addr()
	}
	prefix, _ := client.Prefix(min(64, client.BitLen()))
	return prefix.String()
}

// admit counts the request, and answers it if it is one too many.
func (g *gateway) admit(w http.ResponseWriter, r *http.Request, rule ratelimit.Rule, who string) bool {
	verdict, err := rule.Take(r.Context(), g.RateLimits.Counter, who)
	reset := strconv.Itoa(max(1, int((verdict.Reset+time.Second-1)/time.Second)))
	w.Header().Set("Ratelimit-Limit", strconv.Itoa(rule.Limit))
	w.Header().Set("Ratelimit-Remaining", strconv.Itoa(verdict.Remaining))
	w.Header().Set("Ratelimit-Reset", reset)
	if verdict.Allowed {
		return true
	}
	w.Header().Set("Retry-After", reset)
	if err != nil {
		writeError(w, r, refusal.New(rateLimited, "requests cannot be counted just now; try again"))
		callOf(r.Context()).failure = err
	} else {
		writeError(w, r, refusal.New(rateLimited, "the limit is %d requests in %.0f s; try again in %s s", rule.Limit, rule.Window.Seconds(), reset))
	}
	return false
}
