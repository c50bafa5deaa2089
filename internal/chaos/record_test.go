package chaos

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/till/internal/shoptest"
)

const plenty = 100_000_000 // of units, and of cents

type good int

const (
	potion good = iota
	dust        // costs fractions of a cent
	ticket      // sells faster than it is received
	parcel      // waits for the warehouse
	goods
)

// Prices are in hundredths of a cent.
var catalog = [goods]struct {
	price, buyback, stock int
}{potion: {12500, 10000, plenty}, dust: {3333, 1111, plenty}, ticket: {20000, 0, 5}, parcel: {75000, 0, plenty}}

// A record is what clients have worked out from their requests and the outcomes that they were told.
// No figure in it comes from the shop, but for invoice numbers.
type record struct {
	skus  [goods]string
	stock [goods]atomic.Int64

	mu     sync.Mutex
	orders map[string]*order
}

type customer struct {
	shoptest.Customer
	balance atomic.Int64 // in cents
	held    [goods]atomic.Int64
}

// A basket has the units of each good.
type basket [goods]int

// An order belongs to the client that placed it, until the load has ended.
type order struct {
	id       string
	buyer    *customer
	units    basket
	mayEnd   []kind
	outcome  kind
	refunded int // by its return
	invoice  int // if a client has read it
}

func (r *run) stockUp(shop *shoptest.Shop) {
	price := func(n int) string { return fmt.Sprintf("%d.%04d", n/10000, n%10000) }
	for g, product := range catalog {
		terms := fmt.Sprintf(`"buyback_price": %q`, price(product.buyback))
		if good(g) == parcel {
			terms = shoptest.Manual
		}
		r.record.skus[g] = shop.Product(price(product.price), fmt.Sprint(product.stock), terms)
		r.record.stock[g].Store(int64(product.stock))
	}
	for range 12 { // few, so that both replicas write to each wallet
		rich := &customer{Customer: shop.Customer(cents(plenty))}
		rich.balance.Store(plenty)
		r.customers = append(r.customers, rich)
	}
	r.pauper = &customer{Customer: shop.Customer("0")}
	r.record.orders = map[string]*order{}
}

// total rounds each line up to the cent.
func (b basket) total() (sum int) {
	for g, units := range b {
		sum += (units*catalog[g].price + 99) / 100
	}
	return sum
}

func (r *record) lines(b basket) string {
	var lines []string
	for g, units := range b {
		if units > 0 {
			lines = append(lines, r.line(good(g), units))
		}
	}
	return `"lines": [` + strings.Join(lines, ", ") + `]`
}

func (r *record) line(g good, units int) string {
	return fmt.Sprintf(`{"sku": %q, "quantity": %d}`, r.skus[g], units)
}

func (r *record) add(o *order) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.orders[o.id] != nil {
		return fmt.Errorf("two keys gave the order %s", o.id)
	}
	r.orders[o.id] = o
	return nil
}

// hear takes in what the shop says of an order, and books the first outcome, which must never change.
func (r *run) hear(o *order, a answer) error {
	switch outcome := a.outcome(); {
	case a.Total != cents(o.units.total()):
		return fmt.Errorf("the order should cost %s: %s", cents(o.units.total()), a.text)
	case outcome == o.outcome:
		return nil
	case o.outcome != "":
		return fmt.Errorf("the order %s was acknowledged as %s, and is now %v %s", o.id, o.outcome, a.Status, a.Failure.Code)
	case !slices.Contains(o.mayEnd, outcome):
		return fmt.Errorf("the order %s may end as %v, but is %s", o.id, o.mayEnd, outcome)
	}
	o.outcome = a.outcome()
	if r.tally.add(o.outcome); o.outcome == completed {
		o.buyer.balance.Add(-int64(o.units.total()))
		for g, units := range o.units {
			r.record.handOver(o.buyer, good(g), units, true)
		}
	}
	return nil
}

// handOver moves units to a customer or, if they are negative, back.
func (r *record) handOver(c *customer, g good, units int, movesStock bool) {
	if g != parcel {
		c.held[g].Add(int64(units))
	}
	if movesStock {
		r.stock[g].Add(-int64(units))
	}
}
