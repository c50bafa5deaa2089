package payment_test

import (
	"testing"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/internal/spec"
)

// Three of A cost 1.01, and two of B 4.00.
var earned = payment.Captured{Order: "o1", Amount: 5_01, Lines: []payment.Bought{
	{SKU: "A", Quantity: 3 * value.Unit, UnitPrice: 3350}, {SKU: "B", Quantity: 2 * value.Unit, UnitPrice: 2_0000},
}}

func units(sku string, n value.Quantity) events.Wanted {
	return events.Wanted{SKU: sku, Quantity: n * value.Unit}
}

func takeBack(lines ...events.Wanted) spec.Rule[payment.Payment] {
	return func(p payment.Payment) ([]events.Event, error) {
		returned, err := p.Return(payment.Request{ID: "r1", Order: "o1", Lines: lines})
		if err != nil {
			return nil, err
		}
		return events.One(returned), nil
	}
}

func line(sku string, n value.Quantity, total value.Amount) events.ReturnedLine {
	return events.ReturnedLine{SKU: sku, Quantity: n * value.Unit, Total: total}
}

func returned(sequence int, amount value.Amount, lines ...events.ReturnedLine) events.GoodsReturned {
	return events.GoodsReturned{ID: "r1", Order: "o1", Customer: "c1", Sequence: sequence, Lines: lines, Amount: amount}
}

func TestAReturnRoundsDownAndTheLastTakesTheRemainder(t *testing.T) {
	sold := spec.For(t, payment.Events, payment.Evolve)(charged, earned)
	first, second := returned(1, 33, line("A", 1, 33)), returned(2, 33, line("A", 1, 33))
	sold.When(takeBack(units("A", 1))).Then(first)
	sold.And(first).When(takeBack(units("A", 1))).Then(second)
	sold.And(first, second).When(takeBack(units("A", 1))).Then(returned(3, 35, line("A", 1, 35)))
	sold.And(first).When(takeBack()).Then(returned(2, 4_68, line("A", 2, 68), line("B", 2, 4_00)))
	sold.When(takeBack(units("B", 1), units("A", 1), units("A", 1))).Then(returned(1, 2_67, line("A", 2, 67), line("B", 1, 2_00)))
}

func TestNoMoreIsReturnedThanWasBought(t *testing.T) {
	given := spec.For(t, payment.Events, payment.Evolve)
	sold := given(charged, earned)
	sold.When(takeBack(units("A", 2), units("A", 2))).ThenRefused(refusal.OverReturn, "lines[1].quantity")
	sold.When(takeBack(units("C", 1))).ThenRefused(refusal.OverReturn, "lines[0].sku")
	sold.When(takeBack(units("A", -1))).ThenRefused(refusal.InvalidQuantity, "lines[0].quantity")
	sold.And(returned(1, 5_01, line("A", 3, 1_01), line("B", 2, 4_00))).When(takeBack()).ThenRefused(refusal.OverReturn, "")
	given(charged).When(takeBack()).ThenRefused(refusal.NotCompleted, "")
	given(charged, refunded).When(takeBack()).ThenRefused(refusal.NotCompleted, "")
}
