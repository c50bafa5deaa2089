package app

import (
	"context"

	"example.com/till/eventstore"
	"example.com/till/services/inventory"
	"example.com/till/services/invoicing"
	"example.com/till/services/orders"
	"example.com/till/services/shipping"
	"example.com/till/services/wallet"
)

// A link is what one service hears from another, over any transport.
type link struct {
	source, consumer string
	reactions        []eventstore.Reaction
}

func links(c Config) []link {
	saga, billing := orders.Commands{Terms: c.terms()}, invoicing.New(nil, c.Currency) // reactions need no store
	return []link{
		{"orders", "inventory", inventory.FromOrders},
		{"orders", "wallet", wallet.FromOrders},
		{"orders", "shipping", shipping.FromOrders},
		{"orders", "invoicing", billing.FromOrders()},
		{"wallet", "inventory", inventory.FromWallet},
		{"wallet", "invoicing", invoicing.FromWallet},
		{"inventory", "orders", saga.FromInventory()},
		{"wallet", "orders", saga.FromWallet()},
		{"shipping", "orders", saga.FromShipping()},
	}
}

// relay makes a relay for each link that the process runs or, as a gateway, shows.
func (a *App) relay(ctx context.Context) error {
	var own []*eventstore.Relay
	for _, link := range links(a.config) {
		if !a.keeps(link.consumer) {
			continue
		}
		relay, err := eventstore.NewRelay(ctx, a.logs.named(link.source), a.logs.named(link.consumer), link.reactions...)
		if err != nil {
			return err
		}
		a.Relays, a.Carriers = append(a.Relays, relay), append(a.Carriers, relay)
		if link.consumer == "orders" {
			a.answers = append(a.answers, relay)
		}
		if !a.config.runsAll() {
			relay.Hurry()
		}
		if a.config.runs(link.consumer) {
			own = append(own, relay)
		}
	}
	a.jobs = append(a.jobs, func(ctx context.Context) error { return eventstore.RunRelays(ctx, a.logger, own...) })
	return nil
}
