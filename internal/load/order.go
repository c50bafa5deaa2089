package load

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Completed is the outcome of an order that has not failed.
const Completed = "completed"

// Order places an order under an id, and waits for its end. The outcome must be [Completed] or the code of its failure.
func (c *Conn) Order(key, id, body, outcome string) error {
	answer, err := c.Do(Request{http.MethodPost, "orders", key, "Idempotency-Key: " + id + "\r\nPrefer: wait=30\r\n", body})
	if err != nil || outcome == Completed && bytes.Contains(answer, []byte(`"status":"completed"`)) {
		return err // decoding would take time from the server
	}
	var order struct {
		Status  string
		Failure struct{ Code string }
	}
	if err := json.Unmarshal(answer, &order); err != nil {
		return fmt.Errorf("order %s: %w", id, err)
	}
	if got := cmp.Or(order.Failure.Code, order.Status); got != outcome {
		return fmt.Errorf("order %s is %s after waiting, not %s", id, got, outcome)
	}
	return nil
}

// An Order names its customer and products by their place in a market.
type Order struct {
	ID       string
	Customer int
	Lines    []Line
}

// A Line is some units of one product.
type Line struct{ Product, Quantity int }

// A Shape is a kind of order: from one of a market's first customers, for some of its first products.
// Lines must not exceed Products.
type Shape struct{ Products, Customers, Lines int }

// Pick returns a random order of the shape, for one to three units of each product.
// Its id is a random UUID, which is what most clients send and the worst case for an index.
func (s Shape) Pick() Order {
	o, first := Order{uuid.NewString(), rand.N(s.Customers), make([]Line, s.Lines)}, rand.N(s.Products)
	for i := range o.Lines {
		o.Lines[i] = Line{(first + i) % s.Products, 1 + rand.N(3)}
	}
	return o
}

// Body returns the order's request, with any further members.
func (m *Market) Body(o Order, more ...string) string {
	lines := make([]string, len(o.Lines))
	for i, line := range o.Lines {
		lines[i] = fmt.Sprintf(`{"sku":"%s","quantity":"%d"}`, m.SKU(line.Product), line.Quantity)
	}
	return `{"lines":[` + strings.Join(lines, ",") + strings.Join(append([]string{"]"}, more...), ",") + "}"
}

// Buy places the order, which must complete, and records it.
func (m *Market) Buy(c *Conn, o Order, more ...string) error {
	buyer := &m.customers[o.Customer]
	if err := c.Order(buyer.key, o.ID, m.Body(o, more...), Completed); err != nil {
		return err
	}
	for _, line := range o.Lines {
		bought, units := &m.products[line.Product], int64(line.Quantity)
		bought.sold.Add(units)
		buyer.units.Add(units)
		buyer.spent.Add(units * int64(bought.price))
	}
	buyer.orders.Add(1)
	m.orders.Add(1)
	return nil
}

// Checkout buys as planned. Its clock stops only when the clients' last orders show in stock,
// wallets, holdings and invoices, so a server gains nothing by putting work off.
// If they never do, the result comes with a [*BooksError].
func (m *Market) Checkout(ctx context.Context, plan Plan, shape Shape) (Result, error) {
	const sample = 16
	conns, last := make([]*Conn, plan.Clients), make([]Order, plan.Clients)
	for i := range conns {
		conns[i] = m.target.Conn()
		defer conns[i].Close()
	}
	result, err := Repeat(ctx, plan, func(client, _ int) error {
		last[client] = shape.Pick()
		return m.Buy(conns[client], last[client])
	})
	if err != nil {
		return result, err
	}
	ended, last := time.Now(), slices.DeleteFunc(last, func(o Order) bool { return o.ID == "" })
	err = m.each(ctx, min(sample, len(last)), func(c *Conn, i int) error {
		return m.eventually(ctx, func() error { return m.checkOrder(c, last[i]) })
	})
	result.Wall += time.Since(ended)
	return result, err
}
