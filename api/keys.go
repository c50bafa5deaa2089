package api

import (
	"context"
	"slices"
	"time"

	"example.com/till/aggregates/refusal"
	"example.com/till/services/identity"
)

func (g *gateway) keyRoutes() {
	const issue = ", which is shown only now"
	own := g.section("Keys", sessions)
	route(own, "GET /me/keys", "List your keys", g.listOwnKeys)
	route(own, "POST /me/keys", "Issue yourself a key"+issue, g.issueOwnKey, 201)
	route(own, "DELETE /me/keys/{key_id}", "Revoke a key of yours", g.revokeOwnKey, 204)
	admin := g.section("Keys", admins)
	route(admin, "GET /customers/{id}/keys", "List a customer's keys", g.listCustomerKeys)
	route(admin, "POST /customers/{id}/keys", "Issue a customer's key"+issue, g.issueCustomerKey, 201)
	route(admin, "DELETE /customers/{id}/keys/{key_id}", "Revoke a customer's key", g.revokeCustomerKey, 204)
	route(admin, "GET /keys", "List the admin keys", g.listAdminKeys)
	route(admin, "POST /keys", "Issue an admin key"+issue, g.issueAdminKey, 201)
	route(admin, "DELETE /keys/{key_id}", "Revoke an admin key", g.revokeAdminKey, 204)
}

type keyView struct {
	ID        string    `json:"id"`
	Key       string    `json:"key,omitzero" doc:"Only when it is issued"`
	Name      string    `json:"name"`
	RateLimit *int      `json:"rate_limit"`
	Scopes    scopes    `json:"scopes,omitzero" doc:"Only if it is a limited admin key"`
	CreatedAt time.Time `json:"created_at"`
}

func showKey(k identity.Key) keyView {
	return keyView{ID: k.ID, Name: k.Name, RateLimit: k.RateLimit, Scopes: k.Scopes, CreatedAt: k.CreatedAt.UTC()}
}

func pageOfKeys(keys []identity.Key, limit int) list[keyView] {
	return listOf(keys, limit, showKey, func(k identity.Key) string { return afterKey(k.ID) })
}

func (g *gateway) listOwnKeys(ctx context.Context, in *Paged[keyCursor]) (*reply[list[keyView]], error) {
	keys, err := g.Identity.Keys(ctx, callOf(ctx).customer, in.After.key, in.fetch())
	return answer(pageOfKeys(keys, in.Limit), err)
}

type listCustomerKeys struct {
	OfCustomer
	Paged[keyCursor]
}

func (g *gateway) listCustomerKeys(ctx context.Context, in *listCustomerKeys) (*reply[list[keyView]], error) {
	if err := g.Identity.MustExist(ctx, string(in.ID)); err != nil {
		return nil, err
	}
	keys, err := g.Identity.Keys(ctx, string(in.ID), in.After.key, in.fetch())
	return answer(pageOfKeys(keys, in.Limit), err)
}

func (g *gateway) listAdminKeys(ctx context.Context, in *Paged[keyCursor]) (*reply[list[keyView]], error) {
	keys, err := g.Identity.AdminKeys(ctx, in.After.key, in.fetch())
	return answer(pageOfKeys(keys, in.Limit), err)
}

// A confidential answer holds a credential.
type confidential[Body any] struct {
	CacheControl string `header:"Cache-Control"`
	Body         Body
}

func confide[Body any](body Body, err error) (*confidential[Body], error) {
	return &confidential[Body]{"no-store", body}, err
}

func handOver(issued identity.IssuedKey, err error) (*confidential[keyView], error) {
	view := showKey(issued.Key)
	view.Key = issued.Secret
	return confide(view, err)
}

// NewKey is part of every request for a key.
type NewKey struct {
	Name text `json:"name" minLength:"1" maxLength:"500"`
}

func (g *gateway) issueOwnKey(ctx context.Context, in *sent[NewKey]) (*confidential[keyView], error) {
	return handOver(g.Identity.IssueOwnKey(ctx, callOf(ctx).caller, string(in.Body.Name)))
}

type newCustomerKey struct {
	NewKey
	RateLimit *int `json:"rate_limit,omitzero" minimum:"1" maximum:"1000000" doc:"Requests a second; 10 unless given"`
}

type issueCustomerKey struct {
	OfCustomer
	Body newCustomerKey
}

func (g *gateway) issueCustomerKey(ctx context.Context, in *issueCustomerKey) (*confidential[keyView], error) {
	return handOver(g.Identity.IssueKey(ctx, string(in.ID), string(in.Body.Name), in.Body.RateLimit))
}

type newAdminKey struct {
	NewKey
	Scopes askedScopes `json:"scopes,omitzero" minItems:"1" maxItems:"5" enum:"read,catalog,fulfilment,money,operations" doc:"Without them, the key has no limits"`
}

// askedScopes is nil only if the member is absent: a client's empty list may arrive as null, and must not mean "all".
type askedScopes scopes

func (a *askedScopes) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		*a = askedScopes{}
		return nil
	}
	return readJSON(data, (*scopes)(a))
}

func (g *gateway) issueAdminKey(ctx context.Context, in *sent[newAdminKey]) (*confidential[keyView], error) {
	if in.Body.Scopes != nil && len(in.Body.Scopes) == 0 {
		return nil, refusal.OfField(refusal.Invalid, "scopes", "name at least one, or leave them out for a key without limits")
	}
	slices.Sort(in.Body.Scopes)
	return handOver(g.Identity.IssueAdminKey(ctx, string(in.Body.Name), slices.Compact(in.Body.Scopes)))
}

// OfKey is part of every request about one key.
type OfKey struct {
	KeyID id `path:"key_id"`
}

func (g *gateway) revokeAdminKey(ctx context.Context, in *OfKey) (*nothing, error) {
	return &nothing{}, g.Identity.RevokeAdminKey(ctx, string(in.KeyID))
}

func (g *gateway) revokeOwnKey(ctx context.Context, in *OfKey) (*nothing, error) {
	return &nothing{}, g.Identity.RevokeKey(ctx, callOf(ctx).customer, string(in.KeyID))
}

type revokeCustomerKey struct {
	OfCustomer
	OfKey
}

func (g *gateway) revokeCustomerKey(ctx context.Context, in *revokeCustomerKey) (*nothing, error) {
	return &nothing{}, g.Identity.RevokeKey(ctx, string(in.ID), string(in.KeyID))
}
