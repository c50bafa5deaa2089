package demo

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"example.com/till/aggregates/product"
)

func normalOrder(r *run) {
	r.setUp(product.Instant, 10)
	r.step("A customer with %v credits orders one of 10 units, at %v.", credit, price)
	id := r.buy(1)[0]
	r.expect("The order", "completed", r.settled(id))
	for _, last := range []string{"StockCommitted", "PaymentCaptured", "InvoiceIssued"} {
		r.event(id, last)
	}
	r.expect("Invoices", 1, count(r.show(id), is("InvoiceIssued")))
	r.expect("The wallet", credit-price, r.balance(r.name))
	r.expect("Units in stock", 9, r.available())
}

func failedShipment(r *run) {
	r.setUp(product.Manual, 10)
	r.step("A customer orders one of 10 units that a warehouse has to send.")
	id := r.buy(1)[0]
	r.cancelAtEnd(id)
	r.event(id, "ShipmentQueued")
	r.expect("The wallet while the parcel waits", credit-price, r.balance(r.name))

	r.step("The warehouse reports the failure five times at once.")
	failure := request{method: http.MethodPost, path: "/api/v1/admin/shipments/" + id + "/fail", body: object{"reason": "Dropped in a drill"}}
	atOnce(5, func(int) { r.must(failure) })
	r.expect("The order", "failed: shipment_failed", r.settled(id))
	r.expectUndone(id)
}

// cancelAtEnd leaves no order open behind a drill that was cut short.
func (r *run) cancelAtEnd(id string) {
	r.atEnd(func(ctx context.Context) error {
		found, err := r.app.Orders.GetAll(ctx, id)
		if err == nil && found[0].Exists() && !found[0].Ended() {
			_, err = r.app.Orders.Cancel(ctx, id, "", 0)
		}
		return err
	})
}

func (r *run) expectUndone(id string) {
	r.expect("Invoices", 0, count(r.show(id), is("InvoiceIssued")))
	r.expect("The ledger", "deposit, purchase, refund", strings.Join(r.ledger(), ", "))
	r.expect("The wallet", credit, r.balance(r.name))
	r.expect("Units in stock", 10, r.available())
}

func latePayment(r *run) {
	r.setUp(product.Instant, 10)
	r.step("The relay to the wallet is paused. A second replica, which allows one second for payment, takes an order.")
	resume := r.pause("orders-to-wallet")
	id := r.buyInHaste()
	failure := r.event(id, "OrderFailed")
	r.expect("The order", "failed: timed_out", r.order(id))
	r.expect("The wallet so far", credit, r.balance(r.name))

	r.step("The relay is resumed, and the request for payment reaches the wallet at last.")
	resume()
	r.expect("The order afterwards", "failed: timed_out", r.settled(id))
	r.expect("The charge came after the failure", true, r.event(id, "PaymentProcessed").RecordedAt.After(failure.RecordedAt))
	r.expectUndone(id)
}

// buyInHaste places an order that has a second to be paid. The replica that relays inventory's answer sets
// that deadline. Nearly always that is the one that took the order; if not, the order is cancelled and placed anew.
func (r *run) buyInHaste() (id string) {
	config := r.config
	config.TimeoutStockReserved = time.Second
	replica, err := openShop(r.ctx, config, slog.New(slog.DiscardHandler))
	if err != nil {
		r.abort(err)
		return ""
	}
	r.atEnd(func(context.Context) error { return replica.app.Close() })
	hasty, stop := r.serve(replica)
	defer stop()
	r.await(func() bool {
		q := r.purchase(r.name)
		id = q.key
		r.cancelAtEnd(id)
		hasty.must(q)
		asked := r.event(id, "PaymentRequested")
		if asked.Data.Deadline.Sub(asked.RecordedAt) < 2*config.TimeoutStockReserved {
			return true
		}
		r.must(request{method: http.MethodPost, path: "/api/v1/orders/" + id + "/cancel"})
		r.name += "-again" // so that the ledger shows the next order alone
		r.setUp(product.Instant, 10)
		return false
	})
	return id
}

func flashSale(r *run) {
	const buyers, units = 1000, 10
	buyer := func(i int) string { return fmt.Sprintf("%s-buyer-%03d", r.name, i) }
	r.setUp(product.Instant, units)
	r.step("1,000 customers get %v credits each.", credit)
	atOnce(buyers, func(i int) { r.enrol(buyer(i)) })

	r.step("All of them order at once, over %d connections.", maxConnections)
	ids, outcomes, start := make([]string, buyers), make([]string, buyers), time.Now()
	atOnce(buyers, func(i int) {
		q := r.purchase(buyer(i))
		r.must(q)
		ids[i] = q.key
	})
	atOnce(buyers, func(i int) { outcomes[i] = r.settled(ids[i]).String() })
	r.step("All orders were placed and seen settled in %v.", time.Since(start).Round(time.Millisecond))

	atOnce(buyers, func(i int) { outcomes[i] += fmt.Sprint(", paid ", credit-r.balance(buyer(i))) })
	tally := map[string]int{}
	for _, outcome := range outcomes {
		tally[outcome]++
	}
	r.expect("Buyers who got a unit and paid once", units, tally["completed, paid "+price.String()])
	r.expect("Buyers who were told out_of_stock and paid nothing", buyers-units, tally["failed: out_of_stock, paid 0.00"])
	r.expect("Units in stock", 0, r.available())
}

func atOnce(n int, do func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { do(i) })
	}
	all.Wait()
}
