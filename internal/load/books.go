package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/shopspring/decimal"
)

const (
	recheckEvery   = 5 * time.Millisecond
	newestInvoices = "admin/invoices/newest?kind=invoice&limit="
)

// A BooksError is a figure in which the shop differs from the market's own record.
type BooksError struct {
	Figure    string
	Got, Want decimal.Decimal
}

func (e *BooksError) Error() string {
	return fmt.Sprintf("the books do not add up: %s is %s, and should be %s", e.Figure, e.Got, e.Want)
}

func compare(figure string, got, want decimal.Decimal) error {
	if got.Equal(want) {
		return nil
	}
	return &BooksError{figure, got, want}
}

// Check returns a [*BooksError] unless every product's stock, and every customer's wallet, holdings
// and invoices, come to agree with what was bought. No order may be on its way.
func (m *Market) Check(ctx context.Context) error {
	patiently := func(count int, check Work) error {
		return m.each(ctx, count, func(c *Conn, i int) error {
			return m.eventually(ctx, func() error { return check(c, i) })
		})
	}
	if err := patiently(len(m.products), func(c *Conn, i int) error { return m.products[i].check(c) }); err != nil {
		return err
	}
	if err := patiently(len(m.customers), func(c *Conn, i int) error { return m.customers[i].check(c) }); err != nil {
		return err
	}
	return patiently(1, m.checkInvoices)
}

// eventually gives an order's effects time to follow its completion. Any other error ends it at once.
func (m *Market) eventually(ctx context.Context, check func() error) error {
	for start := time.Now(); ; {
		err := check()
		if _, wrong := errors.AsType[*BooksError](err); !wrong || time.Since(start) >= m.Patience {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(recheckEvery):
		}
	}
}

// checkOrder looks at the order's invoice, its customer and its first product.
func (m *Market) checkOrder(c *Conn, o Order) error {
	buyer := &m.customers[o.Customer]
	err := c.DoAll(buyer.get("orders/" + o.ID + "/invoice"))
	if answer, ok := errors.AsType[*StatusError](err); ok && answer.Status == http.StatusNotFound {
		return &BooksError{"the number of invoices for order " + o.ID, decimal.Zero, decimal.NewFromInt(1)}
	}
	if err != nil {
		return err
	}
	if err := m.products[o.Lines[0].Product].check(c); err != nil {
		return err
	}
	return buyer.check(c)
}

func (p *product) check(c *Conn) error {
	var stock struct {
		OnHand   decimal.Decimal `json:"on_hand"`
		Reserved decimal.Decimal
	}
	if err := c.Decode(Admin(http.MethodGet, "products/"+p.sku+"/stock", ""), &stock); err != nil {
		return err
	}
	return cmp.Or(
		compare("the stock of "+p.sku, stock.OnHand, decimal.NewFromInt(plenty-p.sold.Load())),
		compare("the reserved stock of "+p.sku, stock.Reserved, decimal.Zero))
}

func (u *customer) check(c *Conn) error {
	balance, err := u.balance(c)
	if err != nil {
		return err
	}
	var held decimal.Decimal
	for holding, err := range list[struct{ Quantity decimal.Decimal }](c, u.get("me/holdings?limit=1000")) {
		if err != nil {
			return err
		}
		held = held.Add(holding.Quantity)
	}
	return cmp.Or(
		compare("the balance of "+u.id, balance, cents(plenty*100-u.spent.Load()).decimal()),
		compare("the sum of the holdings of "+u.id, held, decimal.NewFromInt(u.units.Load())))
}

type invoice struct {
	Number     int64
	CustomerID string `json:"customer_id"`
	Total      decimal.Decimal
}

func (m *Market) notePriorInvoice(c *Conn, _ int) error {
	for newest, err := range list[invoice](c, Admin(http.MethodGet, newestInvoices+"1", "")) {
		m.priorInvoice = newest.Number
		return err
	}
	return nil
}

func (m *Market) checkInvoices(c *Conn, _ int) error {
	counts, totals := map[string]int64{}, map[string]decimal.Decimal{}
	for issued, err := range list[invoice](c, Admin(http.MethodGet, newestInvoices+"1000", "")) {
		if err != nil {
			return err
		}
		if issued.Number <= m.priorInvoice {
			break
		}
		counts[issued.CustomerID]++
		totals[issued.CustomerID] = totals[issued.CustomerID].Add(issued.Total)
	}
	var first error
	for i := range m.customers {
		u := &m.customers[i]
		first = cmp.Or(first,
			compare("the number of invoices of "+u.id, decimal.NewFromInt(counts[u.id]), decimal.NewFromInt(u.orders.Load())),
			compare("the sum of the invoices of "+u.id, totals[u.id], cents(u.spent.Load()).decimal()))
	}
	return first
}

// list yields the items of every page. The request's path must have a query.
func list[Item any](c *Conn, first Request) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for r := first; ; {
			var page struct {
				Items []Item
				Next  string
			}
			if err := c.Decode(r, &page); err != nil {
				yield(*new(Item), err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.Next == "" {
				return
			}
			r.Path = first.Path + "&after=" + url.QueryEscape(page.Next)
		}
	}
}
