package inventory

import (
	"example.com/till/aggregates/allowance"
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/reservation"
	"example.com/till/aggregates/stock"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
)

// FromWallet is what inventory hears from the wallet.
var FromWallet = []eventstore.Reaction{
	eventstore.On(takeBack), // GoodsReturned
	eventstore.On(restock),  // HoldingSold
}

// takeBack names both streams of every line, since only the reservation knows which of them the order drew on.
func takeBack(tx *eventstore.Tx, e events.GoodsReturned) eventstore.Decide {
	claim, all := Reservations.Load(tx, e.Order), make(shelves, len(e.Lines))
	for i, line := range e.Lines {
		all[i] = shelf{stock: Stocks.Load(tx, line.SKU), allowance: Allowances.Load(tx, value.Pair(e.Customer, line.SKU))}
	}
	return func() error {
		outcome, err := claim.State().Return(e)
		for _, event := range outcome {
			claim.Append(event)
			if returned, ok := event.(reservation.StockReturned); ok {
				all.refill(returned)
			}
		}
		return err
	}
}

func (all shelves) refill(e reservation.StockReturned) {
	for i, item := range e.Items {
		all[i].tracked, all[i].limited = e.Restock && !item.Untracked, item.Limited
		all[i].append(stock.Freed{Quantity: item.Quantity}, allowance.Restored{Quantity: item.Quantity})
	}
}

// restock leaves the allowance alone: the units were bought, whatever became of them.
func restock(tx *eventstore.Tx, e events.HoldingSold) eventstore.Decide {
	if e.Untracked {
		return nil
	}
	record, shelf := Restocks.Load(tx, e.ID), Stocks.Load(tx, e.SKU)
	return func() error {
		if record.Version() == 0 {
			restocked := shelf.State().Restock(e)
			shelf.Append(restocked)
			record.Append(stock.Adjusted(restocked))
		}
		return nil
	}
}
