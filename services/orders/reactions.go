package orders

import (
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
)

// FromInventory is what orders hears from inventory.
func (c Commands) FromInventory() []eventstore.Reaction {
	return []eventstore.Reaction{
		hear[events.StockReserved](c.Terms),
		hear[events.StockReservationFailed](c.Terms),
		hear[events.StockReleased](c.Terms),
	}
}

// FromWallet is what orders hears from the wallet.
func (c Commands) FromWallet() []eventstore.Reaction {
	return []eventstore.Reaction{
		hear[events.PaymentProcessed](c.Terms),
		hear[events.PaymentFailed](c.Terms),
		hear[events.PaymentRefunded](c.Terms),
		hear[events.PaymentVoided](c.Terms),
		hear[events.GoodsReturned](c.Terms),
	}
}

// FromShipping is what orders hears from shipping.
func (c Commands) FromShipping() []eventstore.Reaction {
	return []eventstore.Reaction{
		hear[events.ShipmentDispatched](c.Terms),
		hear[events.ShipmentFailed](c.Terms),
		hear[events.ShipmentCancelled](c.Terms),
	}
}

func hear[E events.Answer](terms order.Terms) eventstore.Reaction {
	return eventstore.On(func(tx *eventstore.Tx, answer E) eventstore.Decide {
		o := Orders.Load(tx, answer.OrderID())
		return func() error {
			o.Append(o.State().Hear(answer, terms, tx.Now())...)
			return nil
		}
	})
}
