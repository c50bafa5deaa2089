package simulation

import (
	"context"
	"slices"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/product"
	"example.com/till/aggregates/stock"
	"example.com/till/aggregates/value"
	purse "example.com/till/aggregates/wallet"
	"example.com/till/eventstore"
	"example.com/till/services/inventory"
	"example.com/till/services/orders"
	"example.com/till/services/shipping"
	"example.com/till/services/wallet"
)

const unit = value.Unit

var (
	terms     = order.Terms{Limit: 25_00, Submitted: time.Minute, StockReserved: time.Minute, Shipping: 2 * time.Minute, ManualShipping: 4 * time.Minute}
	customers = [...]string{"ann", "bob", "cy"}
	catalog   = [...]product.Product{
		{SKU: "gem", Price: 2_0000, Step: unit, Fulfilment: product.Instant, TrackStock: true, BuybackPrice: new(value.Price(1_5000)), Active: true},
		{SKU: "gold", Price: 3_3333, Step: unit / 4, Fulfilment: product.Instant, TrackStock: true, BuybackPrice: new(value.Price(3_3333)), Active: true},
		{SKU: "song", Price: 125, Step: unit, Fulfilment: product.Instant, BuybackPrice: new(value.Price(99)), Active: true},
		{SKU: "ticket", Price: 4_0000, Step: unit, Fulfilment: product.Instant, TrackStock: true, MaxPerCustomer: 2 * unit, Active: true},
		{SKU: "mug", Price: 9_9900, Step: unit, Fulfilment: product.Manual, TrackStock: true, Active: true},
	}
)

func customerAt(id string) int { return slices.Index(customers[:], id) }

func productAt(sku string) int {
	for p := range catalog {
		if catalog[p].SKU == sku {
			return p
		}
	}
	return -1
}

// An action is one command to one service.
type action struct {
	at    service
	after time.Duration // since the step before
	verb  string
	about any
	do    func(context.Context, *eventstore.Memory) error
}

func place(id, customer string, lines ...events.Wanted) action {
	request := order.Request{ID: id, Customer: customer, Lines: lines}
	return action{at: atOrders, verb: "place", about: request, do: func(ctx context.Context, log *eventstore.Memory) error {
		products := make([]product.Product, len(lines))
		for i, line := range lines {
			products[i] = catalog[productAt(line.SKU)]
		}
		quoted, err := product.Quote(lines, products)
		if err == nil {
			_, _, _, err = saga(log).Submit(ctx, request, quoted, orders.Details{})
		}
		return err
	}}
}

func decide(verb, id string, rule func(order.Order) ([]events.Event, error)) action {
	return action{at: atOrders, verb: verb, about: id, do: func(ctx context.Context, log *eventstore.Memory) error {
		return log.Do(ctx, orders.Orders.Command(id, rule))
	}}
}

func cancel(id string) action { return decide("cancel", id, order.Order.Cancel) }
func force(id string) action  { return decide("force the failure of", id, order.Order.Force) }
func acknowledge(id string) action {
	return decide("acknowledge the incident of", id, order.Order.Acknowledge)
}

func expire(id string, after time.Duration) action {
	return action{at: atOrders, after: after, verb: "look at the deadline of", about: id, do: func(ctx context.Context, log *eventstore.Memory) error {
		return log.Do(ctx, orders.Expire(id))
	}}
}

func dispatch(id string) action {
	return action{at: atShipping, verb: "dispatch", about: id, do: func(ctx context.Context, log *eventstore.Memory) error {
		return shipping.Commands{Log: log}.Dispatch(ctx, id, "POST-"+id)
	}}
}

func failShipment(id string) action {
	return action{at: atShipping, verb: "fail", about: id, do: func(ctx context.Context, log *eventstore.Memory) error {
		return shipping.Commands{Log: log}.Fail(ctx, id, "")
	}}
}

// move is a movement of money or stock. The books go by its events, so its answer is dropped.
func move[R any](at service, verb string, about any, command func(context.Context, *eventstore.Memory) (R, bool, error)) action {
	return action{at: at, verb: verb, about: about, do: func(ctx context.Context, log *eventstore.Memory) error {
		_, _, err := command(ctx, log)
		return err
	}}
}

func receive(id, sku string, quantity value.Quantity) action {
	return move(atInventory, "receive", id, func(ctx context.Context, log *eventstore.Memory) (stock.Adjustment, bool, error) {
		return inventory.Commands{Log: log}.Receive(ctx, stock.Adjustment{ID: id, SKU: sku, Quantity: quantity})
	})
}

func writeOff(id, sku string, quantity value.Quantity) action {
	return move(atInventory, "write off", id, func(ctx context.Context, log *eventstore.Memory) (stock.Adjustment, bool, error) {
		return inventory.Commands{Log: log}.WriteOff(ctx, stock.Adjustment{ID: id, SKU: sku, Quantity: quantity})
	})
}

func deposit(id, customer string, amount value.Amount) action {
	return move(atWallet, "deposit", id, func(ctx context.Context, log *eventstore.Memory) (purse.Transfer, bool, error) {
		return wallet.Commands{Log: log}.Deposit(ctx, purse.Transfer{ID: id, Customer: customer, Amount: amount, Source: "external"}, "")
	})
}

func withdraw(id, customer string, amount value.Amount) action {
	return move(atWallet, "withdraw", id, func(ctx context.Context, log *eventstore.Memory) (purse.Transfer, bool, error) {
		return wallet.Commands{Log: log}.Withdraw(ctx, purse.Transfer{ID: id, Customer: customer, Amount: amount, Source: "external"}, "")
	})
}

func reverse(id string) action {
	return move(atWallet, "reverse", id, func(ctx context.Context, log *eventstore.Memory) (purse.Reversed, bool, error) {
		return wallet.Commands{Log: log}.Reverse(ctx, id, "")
	})
}

func giveBack(asked payment.Request) action {
	return move(atWallet, "return", asked, func(ctx context.Context, log *eventstore.Memory) (payment.Return, bool, error) {
		return wallet.Commands{Log: log}.Return(ctx, wallet.Payments.In(log, asked.Order), asked, "")
	})
}

func sell(id, customer, sku string, quantity value.Quantity) action {
	p := catalog[productAt(sku)]
	proceeds, noOffer := p.Buyback(quantity)
	offer := holding.Sale{ID: id, Customer: customer, SKU: sku, Quantity: quantity, Untracked: !p.TrackStock, Proceeds: proceeds}
	return move(atWallet, "sell", id, func(ctx context.Context, log *eventstore.Memory) (holding.Sale, bool, error) {
		return wallet.Commands{Log: log}.Sell(ctx, offer, noOffer)
	})
}

func consume(id, customer, sku string, quantity value.Quantity) action {
	return move(atWallet, "consume", id, func(ctx context.Context, log *eventstore.Memory) (holding.Consumption, bool, error) {
		return wallet.Commands{Log: log}.Consume(ctx, holding.Consumption{ID: id, Customer: customer, SKU: sku, Quantity: quantity})
	})
}
