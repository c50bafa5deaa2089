package wallet

import (
	"cmp"
	"context"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
)

// Consume uses up units of a holding, once for each id.
func (c Commands) Consume(ctx context.Context, asked holding.Consumption) (made holding.Consumption, replayed bool, err error) {
	err = c.Log.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		record, held := Consumptions.Load(tx, asked.ID), Holdings.Load(tx, value.Pair(asked.Customer, asked.SKU))
		return func() (err error) {
			made = record.State()
			if replayed, err = made.Repeats(asked); replayed || err != nil {
				return err
			}
			err = held.Apply(held.State().Debit(asked.Customer, asked.SKU, asked.Quantity))
			made, made.Held = asked, held.State().Quantity
			record.Append(holding.Consumed(made))
			return err
		}
	})
	return made, replayed, err
}

// Sell takes units of a holding and pays the catalog's offer for them, once for each id.
// Where the catalog made no offer, its error is returned only for a new sale: a repeat needs none.
func (c Commands) Sell(ctx context.Context, offer holding.Sale, noOffer error) (made holding.Sale, replayed bool, err error) {
	err = c.Log.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		record := Sales.Load(tx, offer.ID)
		held, purse := Holdings.Load(tx, value.Pair(offer.Customer, offer.SKU)), Wallets.Load(tx, offer.Customer)
		return func() (err error) {
			made = record.State()
			if replayed, err = made.Repeats(offer); replayed || err != nil {
				return err
			}
			err = cmp.Or(noOffer,
				held.Apply(held.State().Debit(offer.Customer, offer.SKU, offer.Quantity)),
				purse.Apply(purse.State().Sell(events.HoldingSold(offer))))
			made, made.Held, made.Balance = offer, held.State().Quantity, purse.State().Balance
			record.Append(events.HoldingSold(made))
			return err
		}
	})
	return made, replayed, err
}
