package holding_test

import (
	"testing"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/internal/spec"
)

func change(units, held value.Quantity, averageCost value.Price) holding.Change {
	return holding.Change{Customer: "c1", SKU: "AU", Quantity: units * value.Unit, Held: held * value.Unit, AverageCost: averageCost}
}

func credit(units value.Quantity, paid value.Amount) spec.Rule[holding.Holding] {
	return func(h holding.Holding) ([]events.Event, error) {
		return h.Credit("c1", events.Line{SKU: "AU", Quantity: units * value.Unit, Total: paid}), nil
	}
}

func debit(units value.Quantity) spec.Rule[holding.Holding] {
	return func(h holding.Holding) ([]events.Event, error) { return h.Debit("c1", "AU", units*value.Unit) }
}

func TestTheAverageCostIsWeightedByUnits(t *testing.T) {
	given, twoAtTen := spec.For(t, holding.Events, holding.Evolve), holding.Credited(change(2, 2, 10_0000))
	given().When(credit(2, 20_00)).Then(twoAtTen)
	given(twoAtTen).When(credit(1, 30_00)).Then(holding.Credited(change(1, 3, 16_6667)))
	given(twoAtTen).When(credit(2, 0)).Then(holding.Credited(change(2, 4, 5_0000)))
	given(twoAtTen, holding.Debited(change(2, 0, 10_0000))).When(credit(1, 1_00)).Then(holding.Credited(change(1, 1, 1_0000)))
}

func TestNoMoreIsTakenThanIsHeld(t *testing.T) {
	three := spec.For(t, holding.Events, holding.Evolve)(holding.Credited(change(3, 3, 10_0000)))
	three.When(debit(1)).Then(holding.Debited(change(1, 2, 10_0000)))
	three.When(debit(3)).Then(holding.Debited(change(3, 0, 10_0000)))
	three.When(debit(4)).ThenRefused(refusal.OverHolding, "quantity")
	three.When(debit(0)).ThenRefused(refusal.InvalidQuantity, "quantity")
	three.When(debit(-1)).ThenRefused(refusal.InvalidQuantity, "quantity")
}

func TestAConsumptionHappensOnce(t *testing.T) {
	given := spec.For(t, holding.ConsumptionEvents, holding.EvolveConsumption)
	made := given(holding.Consumed{ID: "u1", Customer: "c1", SKU: "AU", Quantity: 2, Held: 7}).State
	asked := holding.Consumption{ID: "u1", Customer: "c1", SKU: "AU", Quantity: 2}
	if repeats, err := given().State.Repeats(asked); repeats || err != nil {
		t.Errorf("the first request: got %v, %v", repeats, err)
	}
	if repeats, err := made.Repeats(asked); !repeats || err != nil {
		t.Errorf("the same request: got %v, %v", repeats, err)
	}
	for _, different := range []holding.Consumption{
		{ID: "u1", Customer: "c1", SKU: "AU", Quantity: 3},
		{ID: "u1", Customer: "c1", SKU: "AG", Quantity: 2},
		{ID: "u1", Customer: "c2", SKU: "AU", Quantity: 2},
	} {
		_, err := made.Repeats(different)
		spec.Refused(t, err, refusal.IdempotencyConflict, "")
	}
}

func TestAHoldingStopsGrowingRatherThanOverflow(t *testing.T) {
	const largest = 1e12 - 1
	given := spec.For(t, holding.Events, holding.Evolve)
	given(holding.Credited(change(1, 1e14-1, 0))).When(credit(largest, 0)).Then(holding.Credited(change(largest, 1e14, 0)))
	given(holding.Credited(change(1, 1e14, 0))).When(credit(largest, 0)).Then(holding.Credited(change(largest, 1e14, 0)))
}
