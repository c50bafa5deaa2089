package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"example.com/till/aggregates/product"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/stock"
	"example.com/till/aggregates/value"
	"example.com/till/services/catalog"
	"example.com/till/services/inventory"
)

// Products is a file of products that has been read, but not yet checked against a shop.
type Products struct {
	table *table
	rows  []*productRow
}

// An outcome is what a row does to the catalog.
type outcome string

const (
	created   outcome = "new"
	changed   outcome = "changed"
	unchanged outcome = "unchanged"
)

type productRow struct {
	*row
	terms
	stock    *value.Quantity
	delivery string

	shop    *Shop
	product product.Product // as it will be
	outcome outcome
	receipt stock.Adjustment // of nothing, unless there is stock to add
}

// ReadProducts reads a file of products. Its stock is their opening stock, unless a delivery is named.
func ReadProducts(file io.Reader, format Format, delivery string) (*Products, error) {
	t, err := readTable(file, format, layout{
		required: []string{"sku", "name", "price"},
		optional: []string{"stock", "step", "fulfilment", "buyback_price"},
		numeric:  []string{"price", "stock", "step", "buyback_price"},
	})
	if err != nil {
		return nil, err
	}
	p, attributes, seen := &Products{table: t}, t.others(), make(map[string]place, len(t.rows))
	for _, r := range t.rows {
		read := &productRow{row: r, terms: readTerms(r, attributes), stock: number[value.Quantity](r, "stock"), delivery: strings.TrimSpace(delivery)}
		if first, repeated := seen[read.sku]; !repeated {
			seen[read.sku] = r.place
		} else if read.sku != "" {
			r.refuse("sku", fmt.Sprintf("is in %v too; keep one row for each product", first))
		}
		if !r.bad {
			read.receipt = stock.Adjustment{ID: movementID("receipt", read.sku, delivery), SKU: read.sku}
			p.rows = append(p.rows, read)
		}
	}
	return p, nil
}

// Check returns what the file would do to the shop, or all that is wrong with it. It changes nothing.
func (p *Products) Check(ctx context.Context, shop Shop) (*Plan, error) {
	listed, err := current(ctx, shop.Catalog, catalog.Products, p.rows, func(r *productRow) string { return r.sku })
	if err != nil {
		return nil, err
	}
	for i, r := range p.rows {
		r.shop = &shop
		r.checkTerms(listed[i].State)
	}
	if err := checkStock(ctx, shop, p.rows); err != nil {
		return nil, err
	}
	if err := p.table.err(); err != nil {
		return nil, err
	}
	return planOf(p.rows, summarizeProducts), nil
}

func (r *productRow) checkTerms(now product.Product) {
	var err error
	if r.product, err = r.over(now); err != nil {
		r.table.add(r.place, ": %v", err)
		return
	}
	listed, err := now.List(r.product)
	switch refused, ok := errors.AsType[*refusal.Error](err); {
	case ok && r.cell(refused.Field) == "":
		r.report(refused.Field, "is not in the file, and the shop's no longer fits: %s", refused.Message)
	case ok:
		r.report(refused.Field, "%.80q: %s", r.cell(refused.Field), refused.Message)
	case !now.Exists():
		r.outcome = created
	case len(listed) > 0:
		r.outcome = changed
	default:
		r.outcome = unchanged
	}
}

func (r *productRow) apply(ctx context.Context) error {
	err := r.list(ctx, catalog.New(r.shop.Catalog))
	if err == nil && r.receipt.Quantity > 0 {
		var replayed bool
		if _, replayed, err = inventory.New(r.shop.Inventory).Receive(ctx, r.receipt); replayed {
			r.receipt.Quantity = 0 // another import got there first
		}
	}
	if err != nil {
		return fmt.Errorf("%v: %w", r.place, err)
	}
	return nil
}

func (r *productRow) list(ctx context.Context, products *catalog.Service) (err error) {
	if r.outcome == changed { // the terms to keep may have been edited since the check
		if r.product, err = products.Get(ctx, r.sku); err == nil {
			r.product, err = r.over(r.product)
		}
	}
	if err == nil && r.outcome != unchanged {
		_, err = products.Put(ctx, r.product)
	}
	return err
}

func (r *productRow) String() string {
	p := r.product
	text := fmt.Sprintf("%-9s  %q  %q  price %v  step %v  %s", r.outcome, p.SKU, p.Name, p.Price, p.Step, p.Fulfilment)
	if p.BuybackPrice != nil {
		text += fmt.Sprintf("  buyback %v", *p.BuybackPrice)
	}
	if r.receipt.Quantity > 0 {
		text += fmt.Sprintf("  stock +%v", r.receipt.Quantity)
	}
	for _, column := range r.attributes {
		if cell := r.cell(column); cell != "" {
			text += fmt.Sprintf("  %q: %q", column, cell)
		}
	}
	return text
}

func summarizeProducts(rows []*productRow) string {
	outcomes, stocked := map[outcome]int{}, 0
	for _, r := range rows {
		if outcomes[r.outcome]++; r.receipt.Quantity > 0 {
			stocked++
		}
	}
	return fmt.Sprintf("%s: %d new, %d changed, %d unchanged; stock added to %d.",
		counted(len(rows), "product"), outcomes[created], outcomes[changed], outcomes[unchanged], stocked)
}
