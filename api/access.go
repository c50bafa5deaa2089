package api

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/services/identity"
)

const (
	keyHeader      = "X-Api-Key"
	customerHeader = "X-Customer-Id"
)

// An access says who may call a route.
type access int

const (
	anyone    access = iota
	customers        // or an admin who acts as one
	owners           // as customers, but an admin as such sees everyone's
	admins
	sessions // a customer who has logged in; no API key, so that a leaked one cannot entrench itself
)

// guard has the operation check its caller before anything of the body is read.
func (s section) guard(op *huma.Operation) {
	if s.access == anyone && op.Method == http.MethodGet {
		return
	}
	needs := routeScopes[op.Method+" "+op.Path]
	s.describeAccess(op, needs)
	op.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		r, w := humachi.Unwrap(ctx)
		if err := s.authorize(r, callOf(r.Context()), needs); err != nil {
			writeError(w, r, err)
			return
		}
		places, err := s.admitBody(w, r)
		if err != nil {
			writeError(w, r, err)
			return
		}
		defer s.bodies.Release(places)
		next(ctx)
	}}
}

func (s section) describeAccess(op *huma.Operation, needs scopes) {
	switch s.access {
	case anyone:
	case sessions:
		op.Security = []map[string][]string{{"bearer": {}}}
	case customers, owners:
		op.Parameters = []*huma.Param{{
			Name: customerHeader, In: "header", Description: "With an admin key, the customer to act as", Schema: id("").Schema(nil),
		}}
		fallthrough
	case admins:
		op.Security = []map[string][]string{{"key": {}}, {"bearer": {}}}
		if needs != nil {
			op.Extensions = map[string]any{"x-scopes": needs}
		}
	}
}

// identify returns the holder of the request's credential, or nobody. It asks once for a call.
func (g *gateway) identify(r *http.Request) (_ identity.Caller, err error) {
	c := callOf(r.Context())
	if key := credential(r); key != "" && !c.identified {
		c.holder, err = g.Identity.Authenticate(r.Context(), key)
		c.identified = err == nil
	}
	return c.holder, err
}

func (s section) authorize(r *http.Request, c *call, needs scopes) (err error) {
	if s.access == anyone {
		return nil
	}
	if c.caller, err = s.identify(r); err != nil {
		return err
	}
	_, acts := r.Header[customerHeader]
	switch {
	case !c.identified:
		return refusal.New(identity.Unauthorized, "send an API key in X-API-Key, or a key or a login's token as a bearer token")
	case !c.caller.Known():
		return refusal.New(identity.Unauthorized, "the key or token is unknown, has expired or has been revoked")
	case s.access == sessions && !c.caller.IsSession():
		return refusal.New(forbidden, "this route needs the token from /api/v1/auth/login, not an API key")
	case c.caller.HasAny(needs):
		return s.actAs(r, c, acts)
	case c.caller.IsAdmin() && len(needs) > 0:
		return refusal.New(forbidden, "this route needs one of the scopes %s", needs)
	case c.caller.IsAdmin():
		return refusal.New(forbidden, "this route needs an admin key that is not limited to scopes")
	case s.access == admins:
		return refusal.New(forbidden, "this route needs an admin key")
	case acts:
		return refusal.OfField(forbidden, customerHeader, "only an admin key may act as a customer")
	}
	c.customer = c.caller.Customer
	return nil
}

func (s section) actAs(r *http.Request, c *call, acts bool) error {
	if s.access == admins || s.access == owners && !acts {
		return nil
	}
	if !acts {
		return refusal.OfField(refusal.Invalid, customerHeader, "an admin key must name the customer that it acts as")
	}
	c.customer = r.Header.Get(customerHeader)
	if err := value.CheckID(c.customer); err != nil {
		return refusal.OfField(refusal.Invalid, customerHeader, "%v", err)
	}
	return s.Identity.MustExist(r.Context(), c.customer)
}

func credential(r *http.Request) string {
	if key := r.Header.Get(keyHeader); key != "" {
		return key
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}
