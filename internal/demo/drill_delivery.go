package demo

import (
	"net/http"
	"slices"

	"example.com/till/aggregates/product"
)

func failedCommit(r *run) {
	r.setUp(product.Instant, 10)
	q := r.purchase(r.name)
	r.step("A temporary trigger fails this one order's commit.")
	mend := r.failCommit(q.key)
	got, _ := r.try(q)
	r.expect("The answer", status(http.StatusInternalServerError), got)
	r.expect("Asking for the order", status(http.StatusNotFound), r.probe("/api/v1/orders/"+q.key))
	r.expect("Its events in all logs", 0, r.traces(q.key))
	r.expect("The wallet", credit, r.balance(r.name))

	r.step("The trigger is dropped, and the customer repeats the request with the same key.")
	mend()
	r.must(q)
	r.expect("The order", "completed", r.settled(q.key))
	r.expect("The wallet", credit-price, r.balance(r.name))
}

func (r *run) probe(path string) status {
	got, _ := r.try(request{method: http.MethodGet, path: path})
	return got
}

// traces counts the events that mention an order, in the tables themselves.
func (r *run) traces(id string) (n int) {
	for _, log := range r.app.Logs {
		n += scalar[int](r, log.Name(), `SELECT count(*) FROM events WHERE strpos(stream || data::text, $1) > 0`, id)
	}
	return n
}

func relayPaused(r *run) {
	const relay, n = "orders-to-inventory", 20
	r.setUp(product.Instant, n)
	r.step("%s is paused, and %d orders are placed one after another.", relay, n)
	resume := r.pause(relay)
	ids := r.buy(n)
	r.expect("Orders that wait as submitted", n, having("submitted", ids, r.order))
	r.expect("Units still in stock", n, r.available())

	r.step("The relay is %d events behind, and is resumed.", r.lag(relay))
	resume()
	r.expect("Orders completed", n, having("completed", ids, r.settled))
	for _, step := range [][2]string{{"StockReserved", "Reserved"}, {"InvoiceIssued", "Invoiced"}} {
		var positions []int64
		for _, id := range ids {
			positions = append(positions, r.event(id, step[0]).Position)
		}
		r.expect(step[1]+" in the order of placing", true, slices.IsSorted(positions))
	}
}

func transportDown(r *run) {
	const n = 5
	r.setUp(product.Instant, n)
	r.step("Inventory, wallet, shipping and invoicing are cut off, and %d orders are placed.", n)
	reconnect := r.cutOff("inventory", "wallet", "shipping", "invoicing")
	r.expect("The health check", status(http.StatusServiceUnavailable), r.probe("/health/ready"))
	ids := r.buy(n)
	r.expect("Orders that wait as submitted", n, having("submitted", ids, r.order))

	r.step("The databases take connections again. Nobody sends anything again by hand.")
	reconnect()
	r.expect("Orders completed", n, having("completed", ids, r.settled))
	r.event(ids[n-1], "InvoiceIssued")
	r.expect("The wallet", credit-n*price, r.balance(r.name))
	r.expect("Dead letters", 0, len(get[list[object]](r, "", "/admin/dead-letters").Items))
}

func crashAfterSending(r *run) {
	const relay = "orders-to-invoicing"
	checkpoint := func() int64 {
		return scalar[int64](r, "invoicing", `SELECT position FROM checkpoints WHERE name = $1`, relay)
	}
	r.setUp(product.Instant, 10)
	r.step("An order completes and is invoiced.")
	id := r.buy(1)[0]
	r.event(id, "InvoiceIssued")
	sent := r.event(id, "OrderCompleted").Position

	r.step("Its OrderCompleted is event %d. The relay's checkpoint is moved back from %d to %d.", sent, checkpoint(), sent-1)
	resume := r.pause(relay)
	r.rewind(sent - 1)
	r.expect("The checkpoint says that it was never sent", true, checkpoint() < sent)
	resume()

	next := r.purchase(r.name)
	r.must(next)
	r.event(next.key, "InvoiceIssued")
	r.step("A second order wakes the relay, which sends everything after %d again and reaches %d.", sent-1, checkpoint())
	r.expect("Invoices for the first order", 1, count(r.show(id), is("InvoiceIssued")))
}
