package inventory

import (
	"example.com/till/aggregates/allowance"
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/reservation"
	"example.com/till/aggregates/stock"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
)

// FromOrders is what inventory hears from orders.
var FromOrders = []eventstore.Reaction{
	eventstore.On(reserve), // OrderSubmitted
	eventstore.On(commit),  // OrderCompleted
	eventstore.On(func(tx *eventstore.Tx, e events.OrderFailed) eventstore.Decide {
		return release(tx, e.Order, e.Customer, e.Lines)
	}),
	eventstore.On(func(tx *eventstore.Tx, e events.ReleaseRequested) eventstore.Decide {
		return release(tx, e.Order, e.Customer, e.Lines)
	}),
}

func reserve(tx *eventstore.Tx, e events.OrderSubmitted) eventstore.Decide {
	claim, shelves := Reservations.Load(tx, e.Order), loadShelves(tx, e.Customer, e.Lines)
	return func() error {
		outcome := claim.State().Reserve(e.Order, e.Lines, shelves.supplies())
		claim.Append(outcome...)
		shelves.follow(outcome)
		return nil
	}
}

func release(tx *eventstore.Tx, order, customer string, lines []events.Line) eventstore.Decide {
	claim, shelves := Reservations.Load(tx, order), loadShelves(tx, customer, lines)
	return func() error {
		outcome := claim.State().Release(order)
		claim.Append(outcome...)
		shelves.follow(outcome)
		return nil
	}
}

func commit(tx *eventstore.Tx, e events.OrderCompleted) eventstore.Decide {
	claim := Reservations.Load(tx, e.Order)
	return func() error {
		claim.Append(claim.State().Commit(e.Order)...)
		return nil
	}
}

// A shelf is the streams that one line draws on: stock if it is tracked, an allowance if it is limited.
type shelf struct {
	tracked, limited bool
	stock            eventstore.Stream[stock.Stock]
	allowance        eventstore.Stream[allowance.Allowance]
}

// shelves are in the order of an order's lines, as are its reservation's items.
type shelves []shelf

func loadShelves(tx *eventstore.Tx, customer string, lines []events.Line) shelves {
	all := make(shelves, len(lines))
	for i, line := range lines {
		s := &all[i]
		if s.tracked = !line.Untracked; s.tracked {
			s.stock = Stocks.Load(tx, line.SKU)
		}
		if s.limited = line.MaxPerCustomer > 0; s.limited {
			s.allowance = Allowances.Load(tx, value.Pair(customer, line.SKU))
		}
	}
	return all
}

func (all shelves) supplies() []reservation.Supply {
	supplies := make([]reservation.Supply, len(all))
	for i, s := range all {
		if s.tracked {
			supplies[i].Available = s.stock.State().Available
		}
		if s.limited {
			supplies[i].Bought = s.allowance.State().Used
		}
	}
	return supplies
}

// follow moves the quantities that the reservation has recorded.
func (all shelves) follow(outcome []events.Event) {
	for _, event := range outcome {
		switch e := event.(type) {
		case events.StockReserved:
			for i, item := range e.Items {
				all[i].append(stock.Held{Quantity: item.Quantity}, allowance.Used{Quantity: item.Quantity})
			}
		case events.StockReleased:
			for i, item := range e.Items {
				all[i].append(stock.Freed{Quantity: item.Quantity}, allowance.Restored{Quantity: item.Quantity})
			}
		}
	}
}

func (s shelf) append(toStock, toAllowance events.Event) {
	if s.tracked {
		s.stock.Append(toStock)
	}
	if s.limited {
		s.allowance.Append(toAllowance)
	}
}
