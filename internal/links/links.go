// Package links is the one table of which service hears which. The relays, the brokers' routes
// and the simulation are all made from it.
package links

import (
	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
	"example.com/till/services/inventory"
	"example.com/till/services/invoicing"
	"example.com/till/services/orders"
	"example.com/till/services/shipping"
	"example.com/till/services/wallet"
)

// A Link is what one service hears from another, over any transport.
type Link struct {
	Source, Consumer string
	Reactions        []eventstore.Reaction
}

// All returns a shop's links. The terms and the currency bear on what a reaction decides, never on what is heard.
func All(terms order.Terms, currency string) []Link {
	saga := orders.Commands{Terms: terms}
	return []Link{
		{"orders", "inventory", inventory.FromOrders},
		{"orders", "wallet", wallet.FromOrders},
		{"orders", "shipping", shipping.FromOrders},
		{"orders", "invoicing", invoicing.FromOrders(currency)},
		{"wallet", "inventory", inventory.FromWallet},
		{"wallet", "invoicing", invoicing.FromWallet},
		{"inventory", "orders", saga.FromInventory()},
		{"wallet", "orders", saga.FromWallet()},
		{"shipping", "orders", saga.FromShipping()},
	}
}
