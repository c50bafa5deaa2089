package reservation_test

import (
	"testing"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/reservation"
	"example.com/till/internal/spec"
)

type supply = reservation.Supply

var (
	lines = []events.Line{{SKU: "A", Quantity: 3}, {SKU: "B", Quantity: 2, MaxPerCustomer: 5}, {SKU: "C", Quantity: 9, Untracked: true}}
	items = []events.Item{{SKU: "A", Quantity: 3}, {SKU: "B", Quantity: 2, Limited: true}, {SKU: "C", Quantity: 9, Untracked: true}}

	reserved     = events.StockReserved{Order: "o1", Items: items}
	released     = events.StockReleased{Order: "o1", Items: items}
	releasedNone = events.StockReleased{Order: "o1"}
	committed    = reservation.StockCommitted{Order: "o1", Items: items}
	soldOut      = refused(events.OutOfStock, "A")
	tooLate      = refused(events.Cancelled, "")

	reserveFromPlenty = reserve(supply{Available: 99}, supply{Available: 99})
)

func refused(reason events.Failure, sku string) events.StockReservationFailed {
	return events.StockReservationFailed{Order: "o1", Reason: reason, SKU: sku}
}

func reserve(a, b supply) spec.Rule[reservation.Reservation] {
	return func(r reservation.Reservation) ([]events.Event, error) {
		return r.Reserve("o1", lines, []supply{a, b, {}}), nil
	}
}

func release(r reservation.Reservation) ([]events.Event, error) { return r.Release("o1"), nil }
func commit(r reservation.Reservation) ([]events.Event, error)  { return r.Commit("o1"), nil }

func TestAllLinesAreReservedOrNone(t *testing.T) {
	given := spec.For(t, reservation.Events, reservation.Evolve)
	given().When(reserve(supply{Available: 3}, supply{Available: 2})).Then(reserved)
	given().When(reserve(supply{Available: 2}, supply{Available: 2})).Then(soldOut)
	given().When(reserve(supply{Available: 3}, supply{Available: 1})).Then(refused(events.OutOfStock, "B"))
}

func TestALimitCountsWhatTheCustomerBoughtBefore(t *testing.T) {
	given := spec.For(t, reservation.Events, reservation.Evolve)
	given().When(reserve(supply{Available: 3, Bought: 99}, supply{Available: 2, Bought: 3})).Then(reserved)
	given().When(reserve(supply{Available: 3}, supply{Available: 2, Bought: 4})).Then(refused(events.PurchaseLimit, "B"))
}

func TestARedeliveredRequestTakesNothingWhateverTheStock(t *testing.T) {
	given := spec.For(t, reservation.Events, reservation.Evolve)
	given(reserved).When(reserveFromPlenty).ThenNothing()
	given(reserved, released).When(reserveFromPlenty).ThenNothing()
	given(reserved, committed).When(reserveFromPlenty).ThenNothing()
	given(soldOut).When(reserveFromPlenty).ThenNothing()
	given(soldOut, releasedNone).When(reserveFromPlenty).ThenNothing()
}

func TestTheFirstReleaseIsAnsweredEvenWithNothingToGiveBack(t *testing.T) {
	given := spec.For(t, reservation.Events, reservation.Evolve)
	given(reserved).When(release).Then(released)
	given(reserved, released).When(release).ThenNothing()
	given(soldOut).When(release).Then(releasedNone)
	given(soldOut, releasedNone).When(release).ThenNothing()
}

func TestAReleaseThatOvertakesTheRequestTurnsItAway(t *testing.T) {
	given := spec.For(t, reservation.Events, reservation.Evolve)
	given().When(release).Then(releasedNone)
	given(releasedNone).When(reserveFromPlenty).Then(tooLate)
	given(releasedNone, tooLate).When(reserveFromPlenty).ThenNothing()
	given(releasedNone, tooLate).When(release).ThenNothing()
}

func TestStockIsTakenOrReleasedButNeverBoth(t *testing.T) {
	given := spec.For(t, reservation.Events, reservation.Evolve)
	given(reserved).When(commit).Then(committed)
	given(reserved, committed).When(commit).ThenNothing()
	given(reserved, committed).When(release).ThenNothing()
	given(reserved, released).When(commit).ThenNothing()
	given().When(commit).ThenNothing()
	given(soldOut).When(commit).ThenNothing()
}

func takeBack(sequence int) spec.Rule[reservation.Reservation] {
	return func(r reservation.Reservation) ([]events.Event, error) {
		return r.Return(events.GoodsReturned{
			Order: "o1", Sequence: sequence, Restock: true, Lines: []events.ReturnedLine{{SKU: "B", Quantity: 1}, {SKU: "C", Quantity: 4}},
		})
	}
}

func returned(sequence int) reservation.StockReturned {
	return reservation.StockReturned{
		Order: "o1", Sequence: sequence, Restock: true,
		Items: []events.Item{{SKU: "B", Quantity: 1, Limited: true}, {SKU: "C", Quantity: 4, Untracked: true}},
	}
}

func TestEachReturnIsTakenOnceInAnyOrder(t *testing.T) {
	sold := spec.For(t, reservation.Events, reservation.Evolve)(reserved, committed)
	sold.When(takeBack(2)).Then(returned(2))
	sold.And(returned(2)).When(takeBack(2)).ThenNothing()
	sold.And(returned(2)).When(takeBack(1)).Then(returned(1))
	sold.And(returned(3), returned(1)).When(takeBack(2)).Then(returned(2))
	sold.And(returned(3), returned(2), returned(1)).When(takeBack(2)).ThenNothing()
}

func TestAReturnThatOvertakesTheCompletionCommitsFirst(t *testing.T) {
	held := spec.For(t, reservation.Events, reservation.Evolve)(reserved)
	held.When(takeBack(1)).Then(committed, returned(1))
	held.And(committed, returned(1)).When(commit).ThenNothing()
}
