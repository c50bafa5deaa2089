package product_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/product"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/internal/spec"
)

var catalog = map[string]product.Product{
	"AU":   gold,
	"DUST": {SKU: "DUST", Name: "Dust", Price: 1, Step: 1, TrackStock: true, Active: true},
	"MUG":  {SKU: "MUG", Name: "Mug", Price: 5_0000, Step: value.Unit, Fulfilment: product.Manual, MaxPerCustomer: 2_0000, Active: true},
	"OLD":  {SKU: "OLD", Name: "Withdrawn", Price: 1, Step: 1},
}

func want(sku string, quantity value.Quantity) events.Wanted {
	return events.Wanted{SKU: sku, Quantity: quantity}
}

func wantAt(sku string, quantity value.Quantity, price value.Price) events.Wanted {
	return events.Wanted{SKU: sku, Quantity: quantity, UnitPrice: &price}
}

type quoted struct {
	lines []events.Line
	err   error
}

func quote(wanted ...events.Wanted) quoted {
	products := make([]product.Product, len(wanted))
	for i, w := range wanted {
		products[i] = catalog[w.SKU]
	}
	lines, err := product.Quote(wanted, products)
	return quoted{lines, err}
}

func (q quoted) is(t *testing.T, lines ...events.Line) {
	t.Helper()
	if diff := cmp.Diff(lines, q.lines); diff != "" || q.err != nil {
		t.Errorf("error %v, lines (-want +got):\n%s", q.err, diff)
	}
}

func (q quoted) isRefused(t *testing.T, code refusal.Code, field string) {
	t.Helper()
	spec.Refused(t, q.err, code, field)
}

func goldLine(quantity value.Quantity, total value.Amount) events.Line {
	return events.Line{SKU: "AU", Name: "Gold", Quantity: quantity, UnitPrice: 80_0000, Total: total, Step: 2500}
}

func dustLine(quantity value.Quantity, total value.Amount) events.Line {
	return events.Line{SKU: "DUST", Name: "Dust", Quantity: quantity, UnitPrice: 1, Total: total, Step: 1}
}

func TestALineKeepsTheCatalogsTerms(t *testing.T) {
	mug := events.Line{SKU: "MUG", Name: "Mug", Quantity: 1_0000, UnitPrice: 5_0000, Total: 5_00, Manual: true, Untracked: true, MaxPerCustomer: 2_0000}
	quote(want("MUG", 1_0000), want("AU", 2_5000)).is(t, mug, goldLine(2_5000, 200_00))
}

func TestALineIsRoundedUpToTheCent(t *testing.T) {
	quote(want("DUST", 1)).is(t, dustLine(1, 1))
	quote(want("DUST", 100_0000)).is(t, dustLine(100_0000, 1))
	quote(want("DUST", 100_0001)).is(t, dustLine(100_0001, 2))
}

func TestLinesOfOneSKUAreMergedBeforeRounding(t *testing.T) {
	quote(want("DUST", 1), want("AU", 1_0000), want("DUST", 2)).is(t, dustLine(3, 1), goldLine(1_0000, 80_00))
}

func TestAQuantityIsAPositiveMultipleOfTheStep(t *testing.T) {
	quote(want("AU", 0)).isRefused(t, refusal.InvalidQuantity, "lines[0].quantity")
	quote(want("AU", 1_0000), want("AU", -2500)).isRefused(t, refusal.InvalidQuantity, "lines[1].quantity")
	quote(want("AU", 1250), want("AU", 1250)).isRefused(t, refusal.InvalidQuantity, "lines[0].quantity")
}

func TestOnlyActiveProductsAreQuoted(t *testing.T) {
	quote(want("AU", 1_0000), want("NONE", 1_0000)).isRefused(t, refusal.UnknownProduct, "lines[1].sku")
	quote(want("OLD", 1_0000)).isRefused(t, refusal.UnknownProduct, "lines[0].sku")
}

func TestAnOwnPriceKeepsTheListPriceBesideIt(t *testing.T) {
	at := func(price value.Price, total value.Amount) events.Line {
		return events.Line{SKU: "AU", Name: "Gold", Quantity: 2_0000, UnitPrice: price, ListPrice: &gold.Price, Total: total, Step: 2500}
	}
	quote(wantAt("AU", 1_0000, 70_0000), wantAt("AU", 1_0000, 70_0000)).is(t, at(70_0000, 140_00))
	quote(wantAt("AU", 2_0000, 0)).is(t, at(0, 0))
	quote(wantAt("AU", 1_0000, 1), wantAt("AU", 1_0000, 2)).isRefused(t, refusal.Invalid, "lines[1].unit_price")
	quote(wantAt("AU", 1_0000, 1), want("AU", 1_0000)).isRefused(t, refusal.Invalid, "lines[1].unit_price")
	quote(want("AU", 1_0000), wantAt("AU", 1_0000, 1)).isRefused(t, refusal.Invalid, "lines[1].unit_price")
	quote(wantAt("DUST", 1, -1)).isRefused(t, refusal.Invalid, "lines[0].unit_price")
}

func TestMergedQuantitiesAndTotalsStayInRange(t *testing.T) {
	quote(want("DUST", 1e16-2), want("DUST", 1)).is(t, dustLine(1e16-1, 1e10))
	quote(want("DUST", 1e16-1), want("DUST", 1)).isRefused(t, refusal.InvalidQuantity, "lines[1].quantity")
	quote(want("AU", 1e14), want("AU", 1e14)).isRefused(t, refusal.TooLarge, "lines[1].quantity")
	quote(wantAt("DUST", 1e16-1, 1e16-1)).isRefused(t, refusal.TooLarge, "lines[0].quantity")
}
