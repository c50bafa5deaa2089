package demo

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"example.com/till/aggregates/product"
	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
	"example.com/till/internal/audit"
)

// Every drill's customer starts with credit, and pays price for a unit.
const credit, price value.Amount = 1000_00, 25_00

// setUp gives the run a product with that many units, and a customer.
func (r *run) setUp(fulfilment product.Fulfilment, units value.Quantity) {
	p := product.Product{
		SKU: r.name, Name: "Sample for " + r.name, Price: value.Price(price * 100), Step: value.Unit,
		Fulfilment: fulfilment, TrackStock: true, Active: true,
	}
	r.atEnd(func(ctx context.Context) error {
		p.Active = false
		_, err := r.app.Catalog.Put(ctx, p)
		return err
	})
	r.ok(r.list(r.ctx, p, units*value.Unit))
	r.enrol(r.name)
}

func (r *run) enrol(customer string) {
	if _, _, err := r.app.Identity.PutCustomer(r.ctx, customer, "Drill buyer"); r.ok(err) {
		_, _, err = r.app.Wallet.Deposit(r.ctx, wallet.Transfer{ID: uuid.NewString(), Customer: customer, Amount: credit, Source: "drill"}, "")
		r.ok(err)
	}
}

// purchase orders one unit. Its key is a UUID, and so the order's id.
func (r *run) purchase(customer string) request {
	return request{http.MethodPost, "/api/v1/orders", customer, uuid.NewString(), object{"lines": []object{{"sku": r.name, "quantity": 1}}}}
}

// buy places n orders, one after another, and expects each to be accepted at its first try.
func (r *run) buy(n int) (ids []string) {
	accepted := 0
	for range n {
		q := r.purchase(r.name)
		if got, _ := r.try(q); got == http.StatusAccepted {
			accepted++
		}
		ids = append(ids, q.key)
	}
	r.expect("Orders answered with 202 Accepted", n, accepted)
	return ids
}

type order struct {
	Status  string `json:"status"`
	Settled bool   `json:"settled"`
	Failure struct {
		Code string `json:"code"`
	} `json:"failure"`
}

func (o order) String() string {
	if o.Failure.Code != "" {
		return o.Status + ": " + o.Failure.Code
	}
	return o.Status
}

func (r *run) order(id string) order { return get[order](r, "", "/orders/"+id) }

func (r *run) settled(id string) (o order) {
	r.await(func() bool {
		o = r.order(id)
		return o.Settled
	})
	return o
}

// having counts the orders that read shows as state.
func having(state string, ids []string, read func(id string) order) int {
	return count(ids, func(id string) bool { return read(id).String() == state })
}

func (r *run) balance(customer string) value.Amount {
	return get[struct{ Balance value.Amount }](r, customer, "/me/wallet").Balance
}

func (r *run) available() value.Quantity {
	return get[struct{ Available value.Quantity }](r, "", "/products/"+r.name+"/stock").Available
}

func (r *run) ledger() (kinds []string) {
	for _, entry := range get[list[struct{ Kind string }]](r, r.name, "/me/ledger").Items {
		kinds = append(kinds, entry.Kind)
	}
	return kinds
}

func (r *run) audit() audit.Report { return get[audit.Report](r, "", "/admin/audit") }

type event struct {
	Service    string    `json:"service"`
	Position   int64     `json:"position"`
	Type       string    `json:"type"`
	RecordedAt time.Time `json:"recorded_at"`
	Data       struct {
		Deadline time.Time `json:"deadline"`
	} `json:"data,omitzero"`
}

func is(eventType string) func(event) bool { return func(e event) bool { return e.Type == eventType } }

func (r *run) timeline(id string) []event {
	return get[list[event]](r, "", "/admin/orders/"+id+"/timeline").Items
}

// event waits for an order to have an event of the type.
func (r *run) event(id, eventType string) (found event) {
	r.await(func() bool {
		events := r.timeline(id)
		i := slices.IndexFunc(events, is(eventType))
		if i >= 0 {
			found = events[i]
		}
		return i >= 0
	})
	return found
}

// show reports an order's events in all databases, and returns them.
func (r *run) show(id string) []event {
	events := r.timeline(id)
	r.tell(finding{Kind: "timeline", Order: id, Events: events})
	return events
}
