package order_test

import (
	"testing"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/internal/spec"
)

func request(wanted ...events.Wanted) order.Request {
	return order.Request{ID: "o1", Customer: "c1", Lines: wanted}
}

func units(n value.Quantity, sku string) events.Wanted {
	return events.Wanted{SKU: sku, Quantity: n * value.Unit}
}

func place(r order.Request, quoted ...events.Line) rule {
	return func(o order.Order) ([]events.Event, error) { return o.Place(r, quoted, terms, placedAt) }
}

func TestPlacingAddsUpTheLines(t *testing.T) {
	given, both := spec.For(t, order.Events, order.Evolve), request(units(3, "AU"), units(1, "MUG"))
	dearest := events.Line{SKU: "AU", Total: 1e14 - 1}
	given().When(place(both, gold, mug)).Then(submittedWith(50_00, gold, mug))
	given().When(place(both, dearest)).Then(submittedWith(1e14-1, dearest))
	given().When(place(both, dearest, events.Line{Total: 1})).ThenRefused(refusal.TooLarge, "lines")
	given().When(place(request())).ThenRefused(refusal.Invalid, "lines")
}

func TestMaxTotalGuardsAgainstARisenPrice(t *testing.T) {
	given := spec.For(t, order.Events, order.Evolve)
	atMost := func(total value.Amount) order.Request {
		r := request(units(3, "AU"))
		r.MaxTotal = &total
		return r
	}
	guarded := submitted
	guarded.MaxTotal = new(value.Amount(30_00))
	given().When(place(atMost(30_00), gold)).Then(guarded)
	given().When(place(atMost(29_99), gold)).ThenRefused(refusal.PriceChanged, "max_total")
	given().When(place(atMost(0), gold)).ThenRefused(refusal.PriceChanged, "max_total")
	given(guarded).When(place(atMost(30_00), gold, mug)).ThenNothing()
	given(guarded).When(place(atMost(30_01))).ThenRefused(refusal.IdempotencyConflict, "")
	given(guarded).When(place(request(units(3, "AU")))).ThenRefused(refusal.IdempotencyConflict, "")
	given(submitted).When(place(atMost(30_00))).ThenRefused(refusal.IdempotencyConflict, "")
}

func TestARepeatChangesNothingAndNeedsNoQuote(t *testing.T) {
	given := spec.For(t, order.Events, order.Evolve)
	given(submitted).When(place(request(units(3, "AU")))).ThenNothing()
	given(submitted, failed(events.Cancelled)).When(place(request(units(3, "AU")), gold)).ThenNothing()
	given(submittedWith(50_00, gold, mug)).When(place(request(units(1, "AU"), units(1, "MUG"), units(2, "AU")))).ThenNothing()
}

func TestADifferentRequestUnderTheSameIDConflicts(t *testing.T) {
	for name, r := range map[string]order.Request{
		"another customer": {ID: "o1", Customer: "c2", Lines: []events.Wanted{units(3, "AU"), units(1, "MUG")}},
		"fewer units":      request(units(2, "AU"), units(1, "MUG")),
		"more units":       request(units(4, "AU"), units(1, "MUG")),
		"a line less":      request(units(3, "AU")),
		"a line more":      request(units(3, "AU"), units(1, "MUG"), units(1, "AG")),
		"a line twice":     request(units(3, "AU"), units(1, "MUG"), units(1, "MUG")),
		"an empty line":    request(units(0, "AU"), units(3, "AU"), units(1, "MUG")),
		"a negative line":  request(units(-1, "AU"), units(4, "AU"), units(1, "MUG")),
		"an own price":     request(events.Wanted{SKU: "AU", Quantity: gold.Quantity, UnitPrice: &gold.UnitPrice}, units(1, "MUG")),
	} {
		t.Run(name, func(t *testing.T) {
			spec.For(t, order.Events, order.Evolve)(submittedWith(50_00, gold, mug)).When(place(r)).ThenRefused(refusal.IdempotencyConflict, "")
		})
	}
}

func TestARepeatMustNameTheSameOwnPrice(t *testing.T) {
	discounted := gold
	discounted.ListPrice = new(value.Price(12_0000))
	placed := spec.For(t, order.Events, order.Evolve)(submittedWith(30_00, discounted))
	at := func(price *value.Price) order.Request {
		return request(events.Wanted{SKU: "AU", Quantity: gold.Quantity, UnitPrice: price})
	}
	placed.When(place(at(&gold.UnitPrice))).ThenNothing()
	placed.When(place(at(discounted.ListPrice))).ThenRefused(refusal.IdempotencyConflict, "")
	placed.When(place(at(nil))).ThenRefused(refusal.IdempotencyConflict, "")
}
