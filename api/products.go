package api

import (
	"cmp"
	"context"
	"time"

	"example.com/till/aggregates/product"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/projections"
	"example.com/till/services/catalog"
)

func (g *gateway) productRoutes() {
	public := g.section("Catalog", anyone)
	route(public, "GET /products", "List the products on sale", g.listProducts)
	route(public, "GET /products/{sku}", "Get a product that is on sale", g.getProduct)
	route(public, "GET /products/{sku}/history", "List a product's prices, oldest first", g.listPrices)
	admin := g.section("Catalog", admins)
	route(admin, "GET /products", "List all products, inactive ones too", g.listProducts)
	route(admin, "GET /products/{sku}", "Get a product, active or not", g.getProduct)
	route(admin, "PUT /products/{sku}", "List a product, or replace its terms", g.putProduct, 200, 201)
}

// OfProduct is part of every request about one product.
type OfProduct struct {
	SKU id `path:"sku"`
}

type productView struct {
	SKU            string             `json:"sku"`
	Name           string             `json:"name"`
	Price          value.Price        `json:"price"`
	Step           value.Quantity     `json:"step"`
	Fulfilment     product.Fulfilment `json:"fulfilment" enum:"instant,manual"`
	BuybackPrice   *value.Price       `json:"buyback_price" nullable:"true"`
	TrackStock     bool               `json:"track_stock"`
	MaxPerCustomer *value.Quantity    `json:"max_per_customer" nullable:"true"`
	Attributes     object             `json:"attributes"`
	Active         bool               `json:"active"`
}

func showProduct(p product.Product) productView {
	return productView{
		SKU: p.SKU, Name: p.Name, Price: p.Price, Step: p.Step, Fulfilment: p.Fulfilment, BuybackPrice: p.BuybackPrice,
		TrackStock: p.TrackStock, MaxPerCustomer: orNull(p.MaxPerCustomer), Attributes: object(cmp.Or(string(p.Attributes), "{}")), Active: p.Active,
	}
}

type newProduct struct {
	Name           text                     `json:"name" minLength:"1" maxLength:"500"`
	Price          decimal[value.Price]     `json:"price"`
	Step           positive[value.Quantity] `json:"step,omitzero" doc:"Quantities are multiples of this; 1 unless given"`
	Fulfilment     product.Fulfilment       `json:"fulfilment,omitzero" enum:"instant,manual" doc:"instant unless given"`
	BuybackPrice   decimal[value.Price]     `json:"buyback_price,omitzero"`
	TrackStock     *bool                    `json:"track_stock,omitzero" doc:"true unless given; false is unlimited"`
	MaxPerCustomer positive[value.Quantity] `json:"max_per_customer,omitzero"`
	Attributes     object                   `json:"attributes,omitzero"`
	Active         *bool                    `json:"active,omitzero" doc:"true unless given"`
}

type putProduct struct {
	OfProduct
	Body newProduct
}

func (g *gateway) putProduct(ctx context.Context, in *putProduct) (*put[productView], error) {
	b := in.Body
	p := product.Product{
		SKU: string(in.SKU), Name: string(b.Name), Price: b.Price.value, Step: cmp.Or(b.Step.value, value.Unit),
		Fulfilment: cmp.Or(b.Fulfilment, product.Instant), BuybackPrice: b.BuybackPrice.optional(),
		TrackStock: b.TrackStock == nil || *b.TrackStock, MaxPerCustomer: b.MaxPerCustomer.value,
		Attributes: []byte(b.Attributes), Active: b.Active == nil || *b.Active,
	}
	created, err := g.Catalog.Put(ctx, p)
	return stored(showProduct(p), created, err)
}

// visibleProduct hides an inactive product from the public routes, where there is no caller.
func (g *gateway) visibleProduct(ctx context.Context, sku id) (product.Product, error) {
	p, err := g.Catalog.Get(ctx, string(sku))
	if err == nil && !p.Active && !callOf(ctx).caller.IsAdmin() {
		err = noProduct(sku)
	}
	return p, err
}

func noProduct(sku id) error { return refusal.New(refusal.NotFound, "there is no product %q", sku) }

func (g *gateway) getProduct(ctx context.Context, in *OfProduct) (*reply[productView], error) {
	p, err := g.visibleProduct(ctx, in.SKU)
	return answer(showProduct(p), err)
}

type listProducts struct {
	Paged[keyCursor]
	Search text `query:"q" maxLength:"200" doc:"Words that the SKU or name must all contain, in any letter case"`
}

func (g *gateway) listProducts(ctx context.Context, in *listProducts) (*reply[list[productView]], error) {
	filter := projections.ProductFilter{Search: string(in.Search), Inactive: callOf(ctx).caller.IsAdmin(), After: in.After.key}
	found, err := g.Catalog.List(ctx, filter, in.fetch())
	return answer(listOf(found, min(in.Limit, fitting(found)), showProduct, func(p product.Product) string { return afterKey(p.SKU) }), err)
}

// fitting bounds a page's free text, which anyone may ask for and which is held until the caller has taken it.
func fitting(products []product.Product) int {
	const maxTextBytes = 256 << 10
	bytes := 0
	for i, p := range products {
		if bytes += len(p.Name) + len(p.Attributes); bytes > maxTextBytes {
			return i
		}
	}
	return len(products)
}

type listPrices struct {
	OfProduct
	Paged[positionCursor]
}

type priceView struct {
	Price        value.Price  `json:"price"`
	BuybackPrice *value.Price `json:"buyback_price" nullable:"true"`
	At           time.Time    `json:"at"`
}

func (g *gateway) listPrices(ctx context.Context, in *listPrices) (*reply[list[priceView]], error) {
	if _, err := g.visibleProduct(ctx, in.SKU); err != nil {
		return nil, err
	}
	changes, err := g.Catalog.History(ctx, string(in.SKU), in.After.position, in.fetch())
	return answer(listOf(changes, in.Limit,
		func(c catalog.PriceChange) priceView { return priceView{c.Price, c.BuybackPrice, c.At} },
		func(c catalog.PriceChange) string { return afterPosition(c.Version) }), err)
}
