// Package product is what the catalog says of one SKU, and how it prices an order's lines.
package product

import (
	"bytes"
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
		return nil, refusal.NotPositive(refusal.Invalid, "step")
	case next.Price < 0:
		return nil, refusal.Negative("price")
	case next.MaxPerCustomer < 0:
		return nil, refusal.Negative("max_per_customer")
	case next.BuybackPrice != nil && *next.BuybackPrice < 0:
		return nil, refusal.Negative("buyback_price")
	case next.BuybackPrice != nil && next.Fulfilment != Instant:
		return nil, refusal.OfField(refusal.Invalid, "buyback_price", "only instant products can be bought back")
	case next.BuybackPrice != nil && *next.BuybackPrice > next.Price:
		return nil, refusal.OfField(refusal.Invalid, "buyback_price", "must be at most the price, %v", next.Price)
	case p.sameAs(next):
		return nil, nil
	}
	return events.One(Listed(next)), nil
}

// sameAs compares attributes by what they say, because storing them changes spaces and escapes.
func (p Product) sameAs(other Product) bool {
	if reflect.DeepEqual(decoded(p.Attributes), decoded(other.Attributes)) {
		other.Attributes = p.Attributes
	}
	return reflect.DeepEqual(p, other)
}

// decoded returns the value of a JSON text, with its numbers exact, or the text itself if it is not JSON.
func decoded(text json.RawMessage) (v any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&v) != nil {
		return string(text)
	}
	return v
}

// CheckQuantity refuses a quantity that is not a positive multiple of the product's step.
func (p Product) CheckQuantity(field string, quantity value.Quantity) error {
	if !p.comesIn(quantity) {
		return refusal.OfField(refusal.InvalidQuantity, field, "must be a positive multiple of %v, the step of %s", p.Step, p.SKU)
	}
	return nil
}

// Buyback returns what the shop pays for a quantity of the product.
func (p Product) Buyback(quantity value.Quantity) (value.Amount, error) {
	if !p.Active || p.BuybackPrice == nil {
		return 0, refusal.OfField(refusal.NotSellable, "sku", "the shop does not buy this product back")
	}
	if err := p.CheckQuantity("quantity", quantity); err != nil {
		return 0, err
	}
	proceeds, err := p.BuybackPrice.Proceeds(quantity)
	if err != nil {
		return 0, refusal.OfField(refusal.TooLarge, "quantity", "the proceeds %v", err)
	}
	return proceeds, nil
}

func (p Product) comesIn(quantity value.Quantity) bool { return quantity > 0 && quantity%p.Step == 0 }
