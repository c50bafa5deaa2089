package wallet

import (
	"context"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
)

// Payment returns an order's payment, waiting up to wait for it to be earned.
func (s *Service) Payment(ctx context.Context, order string, wait time.Duration) (payment.Payment, error) {
	watch := Payments.Watch(s.store, order)
	defer watch.Close()
	found, err := Payments.Current(ctx, s.store, order)
	if err != nil {
		return payment.Payment{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return watch.Until(ctx, found[0].State, found[0].Version, func(p payment.Payment) bool { return p.Status == payment.Earned }), nil
}

// Return takes back goods and refunds them, once for each id. The order's earned payment
// only tells which streams to name, since its customer and lines never change.
func (c Commands) Return(ctx context.Context, earned payment.Payment, asked payment.Request, reason string) (made payment.Return, replayed bool, err error) {
	err = c.Log.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		bill, record, purse := Payments.Load(tx, asked.Order), Returns.Load(tx, asked.ID), Wallets.Load(tx, earned.Customer)
		held := loadHoldings(tx, earned, asked.Lines)
		return func() (err error) {
			made = record.State()
			if replayed, err = made.Repeats(asked); replayed || err != nil {
				return err
			}
			if made.GoodsReturned, err = bill.State().Return(asked); err != nil {
				return err
			}
			made.Rest = len(asked.Lines) == 0
			settle(bill, purse, events.One(made.GoodsReturned))
			err = held.takeBack(made.GoodsReturned)
			record.Append(payment.ReturnRecorded(made))
			record.Note(made.Customer, eventstore.Notes{reasonNote: reason})
			return err
		}
	})
	return made, replayed, err
}

// holdings are one customer's, by SKU.
type holdings map[string]eventstore.Stream[holding.Holding]

// loadHoldings names the holdings of the order's instant lines: those that are wanted or, if none is, all.
func loadHoldings(tx *eventstore.Tx, earned payment.Payment, lines []events.Wanted) holdings {
	wanted := make(map[string]bool, len(lines))
	for _, line := range lines {
		wanted[line.SKU] = true
	}
	all := holdings{}
	for _, line := range earned.Lines {
		if !line.Manual && (len(lines) == 0 || wanted[line.SKU]) {
			all[line.SKU] = Holdings.Load(tx, value.Pair(earned.Customer, line.SKU))
		}
	}
	return all
}

func (all holdings) takeBack(e events.GoodsReturned) error {
	for _, line := range e.Lines {
		if held := all[line.SKU]; !line.Manual {
			if err := held.Apply(held.State().TakeBack(e.Customer, line)); err != nil {
				return err
			}
		}
	}
	return nil
}
