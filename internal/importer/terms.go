package importer

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/till/aggregates/product"
	"example.com/till/aggregates/value"
)

const (
	maxNameLength     = 500
	maxAttributeBytes = 16 << 10
)

// terms are what a row says of its product.
type terms struct {
	sku, name  string
	price      value.Price
	step       *value.Quantity
	fulfilment product.Fulfilment
	buyback    *value.Price
	attributes []string // the columns
}

func readTerms(r *row, attributes []string) terms {
	r.filled("name")
	t := terms{
		sku: r.id("sku"), name: r.text("name", maxNameLength), price: required[value.Price](r, "price"),
		step: number[value.Quantity](r, "step"), fulfilment: product.Fulfilment(strings.ToLower(r.cell("fulfilment"))),
		buyback: number[value.Price](r, "buyback_price"), attributes: attributes,
	}
	if t.fulfilment != "" && t.fulfilment != product.Instant && t.fulfilment != product.Manual {
		r.refuse("fulfilment", "must be instant or manual")
	}
	return t
}

// over returns the product with the row's terms. Those that the file has no column for stay as they are.
// An empty cell takes away what a product can be without, and keeps its step and fulfilment.
func (r *productRow) over(p product.Product) (_ product.Product, err error) {
	if !p.Exists() {
		p = product.Product{SKU: r.sku, Step: value.Unit, Fulfilment: product.Instant, TrackStock: true, Active: true}
	}
	p.Name, p.Price, p.Fulfilment = r.name, r.price, cmp.Or(r.fulfilment, p.Fulfilment)
	if r.step != nil {
		p.Step = *r.step
	}
	if _, given := r.table.columns["buyback_price"]; given {
		p.BuybackPrice = r.buyback
	}
	if len(r.attributes) > 0 {
		p.Attributes, err = r.attributesOver(p.Attributes)
	}
	return p, err
}

func (r *productRow) attributesOver(stored []byte) ([]byte, error) {
	all, spelt := map[string]jsontext.Value{}, map[string]string{}
	if len(stored) > 0 {
		if err := json.Unmarshal(stored, &all); err != nil {
			return nil, err
		}
	}
	for name := range all {
		spelt[snakeCase(name)] = max(name, spelt[snakeCase(name)])
	}
	had := len(all)
	for _, column := range r.attributes {
		switch name, cell := cmp.Or(spelt[column], column), r.cell(column); cell {
		case "":
			delete(all, name)
		case string(all[name]): // a number or a boolean stays one
		default:
			all[name], _ = jsontext.AppendQuote(nil, cell) // which is valid UTF-8
		}
	}
	if had+len(all) == 0 {
		return stored, nil
	}
	text, err := json.Marshal(all, json.Deterministic(true))
	if len(text) > maxAttributeBytes {
		err = errors.New("the attributes must be at most 16 KiB together")
	}
	return text, err
}
