package chaos

import (
	"encoding/csv"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/till/internal/shoptest"
)

// compare requires that the settled shop shows what the record has, and nothing else.
// It asks both replicas for what each may have cached.
func (r *run) compare() {
	r.compareOrders()
	r.compareInvoices()
	for _, replica := range r.replicas {
		for _, c := range append(r.customers, r.pauper) {
			r.compareCustomer(c, c.On(replica.Shop))
		}
		for g, sku := range r.record.skus {
			left := r.record.stock[g].Load()
			if left < 0 {
				r.t.Errorf("%d more units of %s were sold than received", -left, sku)
			}
			replica.Public.Get("products/"+sku+"/stock").Is(200, fmt.Sprintf(`{"on_hand": "%d", "reserved": "0", "available": "%[1]d"}`, left))
		}
	}
}

func (r *run) compareOrders() {
	unseen := maps.Clone(r.record.orders)
	// Each order is struck off as it is listed, which bounds the pages.
	for after, pages := "", 0; pages == 0 || after != ""; pages++ {
		var page struct {
			Items []answer `json:"items"`
			Next  string   `json:"next"`
		}
		r.check(json.Unmarshal([]byte(r.replicas[pages%2].Admin.Get("admin/orders?limit=1000"+after).Is(200).Body), &page))
		for _, listed := range page.Items {
			r.compareOrder(unseen[listed.ID], listed)
			delete(unseen, listed.ID)
		}
		if after = ""; page.Next != "" && len(page.Items) > 0 {
			after = "&after=" + page.Next
		}
	}
	for id := range unseen {
		r.t.Fatalf("%d acknowledged orders are lost, such as %s", len(unseen), id)
	}
}

func (r *run) compareOrder(o *order, listed answer) {
	if o == nil {
		r.t.Fatalf("the order %s is listed twice, or no client was told of it", listed.ID)
	}
	r.check(r.hear(o, listed))
	if !listed.Settled || listed.Returned != cents(o.refunded) {
		r.t.Fatalf("the order %s should be settled with %s returned: %+v", o.id, cents(o.refunded), listed)
	}
}

// compareInvoices wants an invoice for each completed order and a credit note for each return, numbered without gaps.
func (r *run) compareInvoices() {
	type document struct{ kind, order, customer, total string }
	due := map[document]bool{}
	for _, o := range r.record.orders {
		if o.outcome == completed {
			due[document{"invoice", o.id, o.buyer.ID, cents(o.units.total())}] = true
		}
		if o.refunded > 0 {
			due[document{"credit_note", o.id, o.buyer.ID, cents(-o.refunded)}] = true
		}
	}
	rows, err := csv.NewReader(strings.NewReader(r.replicas[1].Admin.With("Accept", "text/csv").Get("admin/invoices").Is(200).Body)).ReadAll()
	r.check(err)
	counts := map[string]int{}
	for _, row := range rows[1:] {
		d, number := document{row[0], row[3], row[4], row[5]}, row[1]
		switch counts[d.kind]++; {
		case !due[d]:
			r.t.Fatalf("%v is issued twice, or is not due", row)
		case number != strconv.Itoa(counts[d.kind]):
			r.t.Fatalf("%v should have the number %d", row, counts[d.kind])
		}
		if read := r.record.orders[d.order].invoice; d.kind == "invoice" && read != 0 && read != counts[d.kind] {
			r.t.Fatalf("%v was read with the number %d", row, read)
		}
		delete(due, d)
	}
	for d := range due {
		r.t.Fatalf("%d documents were never issued, such as %v", len(due), d)
	}
}

func (r *run) compareCustomer(c *customer, own shoptest.Client) {
	balance := int(c.balance.Load())
	if balance < 0 {
		r.t.Errorf("%s has spent %s more than was deposited", c.ID, cents(-balance))
	}
	own.Get("me/wallet").Is(200, fmt.Sprintf(`{"balance": %q}`, cents(balance)))

	got, want := map[string]string{}, map[string]string{}
	holdings := own.Get("me/holdings").Is(200)
	for i, sku := range holdings.Each("sku") {
		got[sku] = holdings.Each("quantity")[i]
	}
	for g, sku := range r.record.skus {
		if units := c.held[g].Load(); units != 0 {
			want[sku] = fmt.Sprint(units)
		}
	}
	if !maps.Equal(got, want) {
		r.t.Errorf("%s holds %v, want %v", c.ID, got, want)
	}
}
