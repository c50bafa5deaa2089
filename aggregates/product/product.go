// Package product is what the catalog says of one SKU, and how it prices an order's lines.
package product

import (
	"encoding/json"
	"reflect"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// A Fulfilment is how a product reaches its buyer.
type Fulfilment string

// The fulfilments.
const (
	Instant Fulfilment = "instant" // as a holding, at once
	Manual  Fulfilment = "manual"  // from a warehouse
)

// A Product is the state of one SKU's stream. Its SKU is empty until it is listed.
type Product struct {
	SKU            string          `json:"sku"`
	Name           string          `json:"name"`
	Price          value.Price     `json:"price"`
	Step           value.Quantity  `json:"step"`
	Fulfilment     Fulfilment      `json:"fulfilment"`
	BuybackPrice   *value.Price    `json:"buyback_price,omitzero"`
	TrackStock     bool            `json:"track_stock"`
	MaxPerCustomer value.Quantity  `json:"max_per_customer,omitzero"`
	Attributes     json.RawMessage `json:"attributes,omitzero"`
	Active         bool            `json:"active"`
}

// Listed says what the product is from now on.
type Listed Product

func (Listed) EventType() string { return "ProductListed" }

// Events are those of a product's stream.
var Events = []events.Event{Listed{}}

// Evolve returns the product that the event records.
func Evolve(_ Product, event events.Event) Product { return Product(event.(Listed)) }

// Exists reports whether the product was ever listed.
func (p Product) Exists() bool { return p.SKU != "" }

// List replaces the product's terms. The same terms again change nothing.
func (p Product) List(next Product) ([]events.Event, error) {
	switch {
	case next.Step <= 0:
		return nil, refusal.OfField(refusal.Invalid, "step", "must be above 0")
	case next.BuybackPrice != nil && next.Fulfilment != Instant:
		return nil, refusal.OfField(refusal.Invalid, "buyback_price", "only instant products can be bought back")
	case next.BuybackPrice != nil && *next.BuybackPrice > next.Price:
		return nil, refusal.OfField(refusal.Invalid, "buyback_price", "must be at most the price, %v", next.Price)
	case reflect.DeepEqual(p, next):
		return nil, nil
	}
	return events.One(Listed(next)), nil
}

// CheckQuantity refuses a quantity that is not a positive multiple of the product's step.
func (p Product) CheckQuantity(field string, quantity value.Quantity) error {
	if !p.comesIn(quantity) {
		return refusal.OfField(refusal.InvalidQuantity, field, "must be a positive multiple of %v, the step of %s", p.Step, p.SKU)
	}
	return nil
}

func (p Product) comesIn(quantity value.Quantity) bool { return quantity > 0 && quantity%p.Step == 0 }
