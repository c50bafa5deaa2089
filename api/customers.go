package api

import (
	"context"
	"time"

	"example.com/till/services/identity"
)

func (g *gateway) customerRoutes() {
	admin := g.section("Customers", admins)
	route(admin, "GET /customers", "List customers", g.listCustomers)
	route(admin, "PUT /customers/{id}", "Create or rename a customer", g.putCustomer, 200, 201)
	route(admin, "GET /customers/{id}", "Get a customer", g.getCustomer)
	route(admin, "DELETE /customers/{id}", "Revoke a customer's keys and erase their details; the books stay", g.eraseCustomer, 204)
	route(admin, "GET /customers/{id}/keys", "List a customer's keys", g.listKeys)
	route(admin, "POST /customers/{id}/keys", "Issue a key, which is shown only now", g.issueKey, 201)
	route(admin, "DELETE /customers/{id}/keys/{key_id}", "Revoke a key", g.revokeKey, 204)
}

// OfCustomer is part of every request about one customer.
type OfCustomer struct {
	ID id `path:"id"`
}

type customerView struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
}

func showCustomer(c identity.Customer) customerView {
	return customerView{c.ID, c.Name, c.CreatedAt.UTC()}
}

func (g *gateway) listCustomers(ctx context.Context, in *Paged[keyCursor]) (*reply[list[customerView]], error) {
	found, err := g.Identity.Customers(ctx, in.After.key, in.fetch())
	return answer(listOf(found, in.Limit, showCustomer, func(c identity.Customer) string { return afterKey(c.ID) }), err)
}

type newCustomer struct {
	Name text `json:"name" minLength:"1" maxLength:"500"`
}

type putCustomer struct {
	OfCustomer
	Body newCustomer
}

func (g *gateway) putCustomer(ctx context.Context, in *putCustomer) (*put[customerView], error) {
	c, created, err := g.Identity.PutCustomer(ctx, string(in.ID), string(in.Body.Name))
	return stored(showCustomer(c), created, err)
}

func (g *gateway) getCustomer(ctx context.Context, in *OfCustomer) (*reply[customerView], error) {
	c, err := g.Identity.Customer(ctx, string(in.ID))
	return answer(showCustomer(c), err)
}

type keyView struct {
	ID        string    `json:"id"`
	Key       string    `json:"key,omitzero" doc:"Only when it is issued"`
	Name      string    `json:"name"`
	RateLimit *int      `json:"rate_limit"`
	CreatedAt time.Time `json:"created_at"`
}

func showKey(k identity.Key) keyView {
	return keyView{ID: k.ID, Name: k.Name, RateLimit: k.RateLimit, CreatedAt: k.CreatedAt.UTC()}
}

type listKeys struct {
	OfCustomer
	Paged[keyCursor]
}

func (g *gateway) listKeys(ctx context.Context, in *listKeys) (*reply[list[keyView]], error) {
	if err := g.Identity.MustExist(ctx, string(in.ID)); err != nil {
		return nil, err
	}
	keys, err := g.Identity.Keys(ctx, string(in.ID), in.After.key, in.fetch())
	return answer(listOf(keys, in.Limit, showKey, func(k identity.Key) string { return afterKey(k.ID) }), err)
}

type newKey struct {
	Name      text `json:"name" minLength:"1" maxLength:"500"`
	RateLimit *int `json:"rate_limit,omitzero" minimum:"1" maximum:"1000000" doc:"Requests a second"`
}

type issueKey struct {
	OfCustomer
	Body newKey
}

type issuedKey struct {
	CacheControl string `header:"Cache-Control"`
	Body         keyView
}

func (g *gateway) issueKey(ctx context.Context, in *issueKey) (*issuedKey, error) {
	key, secret, err := g.Identity.IssueKey(ctx, string(in.ID), string(in.Body.Name), in.Body.RateLimit)
	view := showKey(key)
	view.Key = secret
	return &issuedKey{"no-store", view}, err
}

type revokeKey struct {
	OfCustomer
	KeyID id `path:"key_id"`
}

func (g *gateway) revokeKey(ctx context.Context, in *revokeKey) (*nothing, error) {
	return &nothing{}, g.Identity.RevokeKey(ctx, string(in.ID), string(in.KeyID))
}
