package stock_test

import (
	"testing"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/stock"
	"example.com/till/aggregates/value"
	"example.com/till/internal/spec"
)

func adjustment(quantity, available value.Quantity) stock.Adjustment {
	return stock.Adjustment{ID: "a1", SKU: "AU", Quantity: quantity, Available: available}
}

func receive(quantity value.Quantity) spec.Rule[stock.Stock] {
	return func(s stock.Stock) ([]events.Event, error) { return s.Receive(adjustment(quantity, 0)) }
}

func writeOff(quantity value.Quantity) spec.Rule[stock.Stock] {
	return func(s stock.Stock) ([]events.Event, error) { return s.WriteOff(adjustment(quantity, 0)) }
}

func TestEveryMovementChangesWhatIsAvailable(t *testing.T) {
	given := spec.For(t, stock.Events, stock.Evolve)
	given(stock.Received{Quantity: 100}, stock.Held{Quantity: 30}, stock.Freed{Quantity: 5}, stock.WrittenOff{Quantity: 1}).Is(stock.Stock{Available: 74})
}

func TestReceiving(t *testing.T) {
	five := spec.For(t, stock.Events, stock.Evolve)(stock.Received{Quantity: 5})
	five.When(receive(3)).Then(stock.Received(adjustment(3, 8)))
	five.When(receive(1e16 - 6)).Then(stock.Received(adjustment(1e16-6, 1e16-1)))
	five.When(receive(1e16-5)).ThenRefused(refusal.TooLarge, "quantity")
	five.When(receive(0)).ThenRefused(refusal.InvalidQuantity, "quantity")
	five.When(receive(-6)).ThenRefused(refusal.InvalidQuantity, "quantity")
}

func TestOnlyUnreservedUnitsAreWrittenOff(t *testing.T) {
	five := spec.For(t, stock.Events, stock.Evolve)(stock.Received{Quantity: 5})
	five.When(writeOff(2)).Then(stock.WrittenOff(adjustment(2, 3)))
	five.When(writeOff(5)).Then(stock.WrittenOff(adjustment(5, 0)))
	five.And(stock.Held{Quantity: 1}).When(writeOff(5)).ThenRefused(refusal.InsufficientStock, "quantity")
	five.When(writeOff(0)).ThenRefused(refusal.InvalidQuantity, "quantity")
	five.When(writeOff(-1)).ThenRefused(refusal.InvalidQuantity, "quantity")
}

func TestAnAdjustmentIsMadeOnce(t *testing.T) {
	given := spec.For(t, stock.AdjustmentEvents, stock.EvolveAdjustment)
	made, asked := given(stock.Adjusted(adjustment(3, 8))).State, adjustment(3, 0)
	if repeats, err := given().State.Repeats(asked); repeats || err != nil {
		t.Errorf("the first request: got %v, %v", repeats, err)
	}
	if repeats, err := made.Repeats(asked); !repeats || err != nil {
		t.Errorf("the same request: got %v, %v", repeats, err)
	}
	for _, different := range []stock.Adjustment{adjustment(4, 0), {ID: "a1", SKU: "AG", Quantity: 3}} {
		_, err := made.Repeats(different)
		spec.Refused(t, err, refusal.IdempotencyConflict, "")
	}
}
