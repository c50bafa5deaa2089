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
	route(admin, "DELETE /customers/{id}", "Revoke a customer's credentials and erase their details; the books stay", g.eraseCustomer, 204)
}

// OfCustomer is part of every request about one customer.
type OfCustomer struct {
	ID id `path:"id"`
}

type customerView struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Email     *string   `json:"email" doc:"If the customer has registered"`
	CreatedAt time.Time `json:"created_at"`
}

func showCustomer(c identity.Customer) customerView {
	return customerView{c.ID, c.Name, orNull(c.Email), c.CreatedAt.UTC()}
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
