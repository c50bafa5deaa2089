package load

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/shopspring/decimal"
)

const (
	plenty       = 1_000_000_000 // of each product's stock, and of each customer's credit
	choreClients = 64            // for all that is not measured
	mostKeyRate  = 1_000_000     // the highest rate_limit that a key can have

	fundingSource = "bench"
)

// A Market is products and customers of the load's own, who never run out of stock or credit,
// and the record of what they have bought. It touches nothing else in the shop.
type Market struct {
	// Name begins every SKU and customer id, and no other market has it.
	Name string
	// Patience is how long the books may take to become right.
	Patience time.Duration

	target       Target
	products     []product
	customers    []customer
	orders       atomic.Int64
	priorInvoice int64 // the shop's last, before the market opened
}

type product struct {
	sku    string
	price  cents
	listed bool
	sold   atomic.Int64
}

type customer struct {
	id, key, keyID       string
	orders, units, spent atomic.Int64
}

type cents int64

func (c cents) decimal() decimal.Decimal { return decimal.New(int64(c), -2) }
func (c cents) String() string           { return c.decimal().StringFixed(2) }

// NewMarket names the products and customers, and does not call the target yet.
func NewMarket(target Target, products, customers int) *Market {
	m := &Market{
		Name: "bench-" + strings.ToLower(rand.Text()[:6]), Patience: 30 * time.Second, target: target,
		products: make([]product, products), customers: make([]customer, customers),
	}
	for i := range m.products {
		m.products[i].sku, m.products[i].price = fmt.Sprintf("%s-p%d", m.Name, i), cents(199+i%50*25)
	}
	for i := range m.customers {
		m.customers[i].id = fmt.Sprintf("%s-c%d", m.Name, i)
	}
	return m
}

// SKU returns that of the ith product.
func (m *Market) SKU(i int) string { return m.products[i].sku }

// Customer returns the id of the ith customer.
func (m *Market) Customer(i int) string { return m.customers[i].id }

// Key returns that of the ith customer.
func (m *Market) Key(i int) string { return m.customers[i].key }

// Orders counts those that have completed so far.
func (m *Market) Orders() int64 { return m.orders.Load() }

// Move has the market call another server of the same shop. No work may be running.
func (m *Market) Move(target Target) { m.target = target }

// Open lists and stocks the products, and gives each customer a key and credit.
// Each term is a further member of every product, such as `"buyback_price": 1`.
func (m *Market) Open(ctx context.Context, terms ...string) error {
	if err := m.each(ctx, 1, m.notePriorInvoice); err != nil {
		return err
	}
	if err := m.each(ctx, len(m.products), func(c *Conn, i int) error { return m.products[i].offer(c, terms) }); err != nil {
		return err
	}
	return m.each(ctx, len(m.customers), func(c *Conn, i int) error { return m.customers[i].enrol(c) })
}

// Close takes the products off sale, withdraws the credit that is left and revokes the keys,
// as far as Open has come. It does not take anything out of the logs: nothing can.
func (m *Market) Close(ctx context.Context) error {
	return errors.Join(
		m.tidy(ctx, len(m.products), func(c *Conn, i int) error { return m.products[i].retire(c) }),
		m.tidy(ctx, len(m.customers), func(c *Conn, i int) error { return m.customers[i].leave(c) }))
}

// tidy tries each chore twice, and goes on past those that fail.
func (m *Market) tidy(ctx context.Context, count int, chore Work) error {
	failures := make([]error, count)
	err := m.each(ctx, count, func(c *Conn, i int) error {
		if chore(c, i) != nil {
			failures[i] = chore(c, i)
		}
		return nil
	})
	return cmp.Or(err, cmp.Or(failures...))
}

func (m *Market) each(ctx context.Context, count int, work Work) error {
	_, err := Run(ctx, Plan{Clients: choreClients, Count: count}, work, m.target)
	return err
}

func (p *product) listing(terms ...string) Request {
	members := append([]string{`"name":"Load test widget"`, fmt.Sprintf(`"price":"%s"`, p.price)}, terms...)
	return Admin(http.MethodPut, "admin/products/"+p.sku, "{"+strings.Join(members, ",")+"}")
}

func (p *product) offer(c *Conn, terms []string) error {
	err := c.DoAll(p.listing(terms...))
	refused, answered := errors.AsType[*StatusError](err)
	if p.listed = !answered || refused.Status >= 500; err != nil { // it may be, though the answer was lost
		return err
	}
	return c.DoAll(Admin(http.MethodPost, "admin/products/"+p.sku+"/receipts", fmt.Sprintf(`{"quantity":"%d"}`, plenty)))
}

func (p *product) retire(c *Conn) error {
	if !p.listed {
		return nil
	}
	return c.DoAll(p.listing(`"active":false`))
}

func (u *customer) path() string { return "admin/customers/" + u.id }

func (u *customer) enrol(c *Conn) error {
	if err := c.DoAll(Admin(http.MethodPut, u.path(), `{"name":"Load test customer"}`)); err != nil {
		return err
	}
	var issued struct{ ID, Key string }
	if err := c.Decode(Admin(http.MethodPost, u.path()+"/keys", fmt.Sprintf(`{"name":"load","rate_limit":%d}`, mostKeyRate)), &issued); err != nil {
		return err
	}
	u.key, u.keyID = issued.Key, issued.ID
	return c.DoAll(u.transfer("deposits", decimal.NewFromInt(plenty)))
}

func (u *customer) leave(c *Conn) error {
	if u.key == "" {
		return nil
	}
	balance, err := u.balance(c)
	if err == nil && balance.IsPositive() {
		err = c.DoAll(u.transfer("withdrawals", balance))
	}
	if err != nil {
		return err // and keep the key, which another try needs
	}
	return c.DoAll(Admin(http.MethodDelete, u.path()+"/keys/"+u.keyID, ""))
}

func (u *customer) transfer(kind string, amount decimal.Decimal) Request {
	return Admin(http.MethodPost, u.path()+"/"+kind, fmt.Sprintf(`{"amount":"%s","source":%q}`, amount, fundingSource))
}

func (u *customer) balance(c *Conn) (decimal.Decimal, error) {
	var wallet struct{ Balance decimal.Decimal }
	err := c.Decode(u.get("me/wallet"), &wallet)
	return wallet.Balance, err
}

func (u *customer) get(path string) Request {
	return Request{Method: http.MethodGet, Path: path, Key: u.key}
}
