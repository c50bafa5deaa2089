package product

import (
	"fmt"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// Quote prices wanted lines, each of which has its product at the same index.
// Lines of one SKU are merged into the first before anything is rounded.
func Quote(wanted []events.Wanted, products []Product) ([]events.Line, error) {
	lines := make([]events.Line, 0, len(wanted))
	at := map[string]int{}
	for i, w := range wanted {
		p := products[i]
		if !p.Active {
			return nil, refusal.OfField(refusal.UnknownProduct, field(i, "sku"), "no product %q is on sale", w.SKU)
		}
		if !p.comesIn(w.Quantity) {
			return nil, p.CheckQuantity(field(i, "quantity"), w.Quantity)
		}
		if _, seen := at[w.SKU]; !seen {
			at[w.SKU], lines = len(lines), append(lines, p.line(w.UnitPrice))
		}
		if err := add(&lines[at[w.SKU]], w, i); err != nil {
			return nil, err
		}
	}
	return lines, nil
}

func (p Product) line(ownPrice *value.Price) events.Line {
	line := events.Line{
		SKU: p.SKU, Name: p.Name, UnitPrice: p.Price,
		Manual: p.Fulfilment == Manual, Untracked: !p.TrackStock, MaxPerCustomer: p.MaxPerCustomer,
	}
	if p.Step != value.Unit {
		line.Step = p.Step
	}
	if ownPrice != nil {
		line.UnitPrice, line.ListPrice = *ownPrice, new(p.Price)
	}
	return line
}

func add(line *events.Line, w events.Wanted, i int) (err error) {
	if line.UnitPrice < 0 {
		return refusal.Negative(field(i, "unit_price"))
	}
	if !value.Same(w.UnitPrice, line.OwnPrice()) {
		return refusal.OfField(refusal.Invalid, field(i, "unit_price"), "all lines of %s must have the same price", w.SKU)
	}
	if line.Quantity += w.Quantity; !value.InRange(line.Quantity) {
		return refusal.OfField(refusal.InvalidQuantity, field(i, "quantity"), "the quantity of %s %v", w.SKU, value.ErrTooLarge)
	}
	if line.Total, err = line.UnitPrice.Cost(line.Quantity); err != nil {
		return refusal.OfField(refusal.TooLarge, field(i, "quantity"), "the total for %s %v", w.SKU, err)
	}
	return nil
}

func field(line int, name string) string { return fmt.Sprintf("lines[%d].%s", line, name) }
