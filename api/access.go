package api

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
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
	if s.access == anyone {
		return
	}
	op.Security = []map[string][]string{{"key": {}}, {"bearer": {}}}
	if s.access == sessions {
		op.Security = op.Security[1:]
	} else if s.access != admins {
		op.Parameters = []*huma.Param{{
			Name: customerHeader, In: "header", Description: "With an admin key, the customer to act as", Schema: id("").Schema(nil),
		}}
	}
	op.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		r, w := humachi.Unwrap(ctx)
		if err := s.authorize(r, callOf(r.Context())); err != nil {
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

func (s section) authorize(r *http.Request, c *call) (err error) {
	key := credential(r)
	if key == "" {
		return refusal.New(unauthorized, "send an API key in X-API-Key, or as a bearer token")
	}
	if c.caller, err = s.Identity.Authenticate(r.Context(), key); err != nil {
		return err
	}
	_, acts := r.Header[customerHeader]
	switch {
	case !c.caller.Known():
		return refusal.New(unauthorized, "the API key is unknown or has been revoked")
	case s.access == sessions && !c.caller.IsSession():
		return refusal.New(forbidden, "this route needs the token from /api/v1/auth/login, not an API key")
	case c.caller.IsAdmin():
		return s.actAs(r, c, acts)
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
