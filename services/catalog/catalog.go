// Package catalog lists products and prices orders. A price applies from the moment that it is set.
package catalog

import (
	"cmp"
	"context"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/product"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
	"example.com/till/projections"
)

// Products are the streams "product-{sku}".
var Products = &eventstore.Aggregate[product.Product]{Name: "product", Events: product.Events, Evolve: product.Evolve, Snapshot: 1}

// Aggregates are all that the service keeps streams of.
var Aggregates = []eventstore.AnyAggregate{Products}

// Projections are the service's read models.
var Projections = []*eventstore.Projection{projections.Products}

// A Service takes commands and questions about products.
type Service struct{ store *eventstore.Store }

// New returns the service on its store.
func New(store *eventstore.Store) *Service { return &Service{store} }

// Put lists a product, or replaces its terms.
func (s *Service) Put(ctx context.Context, next product.Product) (created bool, err error) {
	err = s.store.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		p := Products.Load(tx, next.SKU)
		return func() error {
			created = !p.State().Exists()
			return p.Apply(p.State().List(next))
		}
	})
	return created, err
}

// Quote prices an order's lines.
func (s *Service) Quote(ctx context.Context, wanted []events.Wanted) ([]events.Line, error) {
	skus := make([]string, len(wanted))
	for i, w := range wanted {
		skus[i] = w.SKU
	}
	products, err := s.getAll(ctx, skus...)
	if err != nil {
		return nil, err
	}
	return product.Quote(wanted, products)
}

// Offer puts the shop's terms on a sale.
func (s *Service) Offer(ctx context.Context, sale holding.Sale) (holding.Sale, error) {
	found, err := s.getAll(ctx, sale.SKU)
	if err != nil {
		return sale, err
	}
	if sale.Proceeds, err = found[0].Buyback(sale.Quantity); err == nil {
		sale.UnitPrice, sale.Untracked = *found[0].BuybackPrice, !found[0].TrackStock
	}
	return sale, err
}

// Get returns a product, active or not.
func (s *Service) Get(ctx context.Context, sku string) (product.Product, error) {
	found, err := s.getAll(ctx, sku)
	if err == nil && found[0].Exists() {
		return found[0], nil
	}
	return product.Product{}, cmp.Or(err, refusal.New(refusal.NotFound, "there is no product %q", sku))
}

func (s *Service) getAll(ctx context.Context, skus ...string) ([]product.Product, error) {
	found, err := Products.Current(ctx, s.store, skus...)
	return database.Column(found, func(v *eventstore.Versioned[product.Product]) product.Product { return v.State }), err
}

// List returns products by SKU.
func (s *Service) List(ctx context.Context, filter projections.ProductFilter, limit int) ([]product.Product, error) {
	return projections.FindProducts(ctx, s.store, filter, limit)
}

// A PriceChange is a product's prices from a time on.
type PriceChange struct {
	Version      int64
	At           time.Time
	Price        value.Price
	BuybackPrice *value.Price
}

// History returns a product's changes of price after a version of its stream, oldest first.
func (s *Service) History(ctx context.Context, sku string, after int64, limit int) ([]PriceChange, error) {
	var changes []PriceChange
	var last *PriceChange
	for version := max(after-1, 0); len(changes) < limit; { // from one earlier, to compare with
		records, err := s.store.ReadStream(ctx, Products.Stream(sku), version, limit+1)
		if err != nil || len(records) == 0 {
			return changes, err
		}
		for _, r := range records {
			event, err := r.Decode(product.Events...)
			if err != nil {
				return nil, err
			}
			p := product.Evolve(product.Product{}, event)
			next := PriceChange{r.Version, r.RecordedAt, p.Price, p.BuybackPrice}
			if r.Version > after && (last == nil || last.Price != next.Price || !value.Same(last.BuybackPrice, next.BuybackPrice)) {
				changes = append(changes, next)
			}
			last, version = &next, r.Version
		}
	}
	return changes[:limit], nil
}
