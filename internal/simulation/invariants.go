package simulation

import (
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/value"
	"example.com/till/services/inventory"
	"example.com/till/services/orders"
	"example.com/till/services/wallet"
)

// pairs are the ids of each customer's holdings and allowances.
var pairs = func() (ids [len(customers)][len(catalog)]string) {
	for c, customer := range customers {
		for p := range catalog {
			ids[c][p] = value.Pair(customer, catalog[p].SKU)
		}
	}
	return ids
}()

// check holds the service that has just changed to the books, and every order to what spans services.
func (w *world) check(changed service) {
	switch changed {
	case atOrders:
		w.checkOrders()
	case atInventory:
		w.checkStock()
	case atWallet:
		w.checkWallets()
	default:
	}
	for i := range w.trails {
		t := &w.trails[i]
		forced := t.failure == events.Forced
		w.require(forced || !t.dispatched || !t.refunded, "no order is both shipped and refunded")
		w.require(forced || !t.dispatched || !t.released, "no unit that was shipped is sold again")
		w.require(t.completed || !t.committed && !t.captured && !t.invoiced, "only a completed order is final")
	}
}

func (w *world) checkOrders() {
	for i := range w.trails {
		t := &w.trails[i]
		o := orders.Orders.In(&w.logs[atOrders], t.id)
		equal(&w.books, o.Status == order.Failed, t.failure != "", "an order that has failed stays failed")
		equal(&w.books, o.Status == order.Completed, t.completed, "an order that has completed stays completed")
		if o.Settled() && !t.completed {
			w.require(t.charged == t.refunded && (t.released || !t.reserved), "a failed order that shows as settled holds nothing")
		}
	}
}

func (w *world) checkStock() {
	log := &w.logs[atInventory]
	for p := range catalog {
		if catalog[p].TrackStock {
			w.require(w.free[p] >= 0, "no unit is sold twice")
			equal(&w.books, inventory.Stocks.In(log, catalog[p].SKU).Available, w.free[p], "stock is what came in less what orders took")
		}
		if most := catalog[p].MaxPerCustomer; most > 0 {
			for c := range customers {
				claimed := w.accounts[c].claimed[p]
				w.require(claimed <= most, "nobody gets more than the limit for each customer")
				equal(&w.books, inventory.Allowances.In(log, pairs[c][p]).Used, claimed, "an allowance counts what its customer has")
			}
		}
	}
}

func (w *world) checkWallets() {
	log, sum := &w.logs[atWallet], w.escrow+w.revenue+w.elsewhere
	for c, customer := range customers {
		balance := wallet.Wallets.In(log, customer).Balance
		sum += balance
		w.require(balance >= 0, "no balance is negative")
		equal(&w.books, balance, w.accounts[c].balance, "a balance is what came in less what was spent")
		for p, held := range &w.accounts[c].held {
			w.require(held >= 0, "no holding is negative")
			equal(&w.books, wallet.Holdings.In(log, pairs[c][p]).Quantity, held, "a holding is what was bought less what has gone")
		}
	}
	equal(&w.books, sum, 0, "money sums to zero")
}

// checkSettled is for a shop in which every message has arrived and the warehouse has nothing to do.
func (w *world) checkSettled() {
	var revenue value.Amount
	left := w.supplied
	for i := range w.trails {
		t := &w.trails[i]
		if w.checkEnd(t); t.completed {
			revenue += t.total - t.paidBack
			for p := range left {
				left[p] += t.restocked[p] - t.bought[p]
			}
		}
	}
	equal(&w.books, w.escrow, 0, "escrow ends empty")
	equal(&w.books, w.revenue, revenue, "revenue is the completed orders less their returns")
	for p := range catalog {
		if catalog[p].TrackStock {
			equal(&w.books, w.free[p], left[p]+w.sold[p], "stock ends as what came in less what customers kept")
		}
	}
}

func (w *world) checkEnd(t *trail) {
	o := orders.Orders.In(&w.logs[atOrders], t.id)
	if !t.ended || !o.Settled() {
		w.require(false, "every order settles: "+t.id+" is "+string(o.Status)+" and unsettled")
	}
	w.require(!t.awaitsWarehouse(), "no parcel of an order that has ended waits for the warehouse")
	w.require(t.incident == (t.dispatched && !t.completed), "a failed order was shipped if, and only if, it has an incident")
	if t.completed {
		w.require(t.committed && t.captured && t.invoiced, "a completed order takes its stock, earns its money and is invoiced")
	} else {
		w.require(t.charged == t.refunded && (t.released || !t.reserved), "a failed order gives everything back")
	}
	equal(&w.books, t.takenBack, t.returned, "inventory hears of every return")
	equal(&w.books, t.credited, t.paidBack, "every return has its credit note")
	equal(&w.books, o.Returns.Amount, t.paidBack, "an order shows every return")
}
