package wallet

import (
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
	"example.com/till/eventstore"
)

// FromOrders is what the wallet hears from orders.
var FromOrders = []eventstore.Reaction{
	eventstore.On(charge),  // PaymentRequested
	eventstore.On(capture), // OrderCompleted
	eventstore.On(func(tx *eventstore.Tx, e events.OrderFailed) eventstore.Decide {
		return refund(tx, e.Order, e.Customer)
	}),
	eventstore.On(func(tx *eventstore.Tx, e events.RefundRequested) eventstore.Decide {
		return refund(tx, e.Order, e.Customer)
	}),
}

func charge(tx *eventstore.Tx, e events.PaymentRequested) eventstore.Decide {
	bill, purse := Payments.Load(tx, e.Order), Wallets.Load(tx, e.Customer)
	return func() error {
		settle(bill, purse, bill.State().Charge(e, purse.State().Balance))
		return nil
	}
}

func refund(tx *eventstore.Tx, order, customer string) eventstore.Decide {
	bill, purse := Payments.Load(tx, order), Wallets.Load(tx, customer)
	return func() error {
		settle(bill, purse, bill.State().Refund(order))
		return nil
	}
}

// settle records what a payment has decided, and moves the money with it.
func settle(bill eventstore.Stream[payment.Payment], purse eventstore.Stream[wallet.Wallet], outcome []events.Event) {
	for _, event := range outcome {
		bill.Append(event)
		purse.Append(purse.State().Follow(event)...)
	}
}

// capture earns the money and, in the same step and so only once, hands over the instant lines.
func capture(tx *eventstore.Tx, e events.OrderCompleted) eventstore.Decide {
	bill := Payments.Load(tx, e.Order)
	holdings := make([]eventstore.Stream[holding.Holding], len(e.Lines))
	for i, line := range e.Lines {
		if !line.Manual {
			holdings[i] = Holdings.Load(tx, value.Pair(e.Customer, line.SKU))
		}
	}
	return func() error {
		captured := bill.State().Capture(e.Order, e.Lines)
		if len(captured) == 0 {
			return nil
		}
		bill.Append(captured...)
		for i, line := range e.Lines {
			if !line.Manual {
				holdings[i].Append(holdings[i].State().Credit(e.Customer, line)...)
			}
		}
		return nil
	}
}
