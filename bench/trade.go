package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"example.com/till/internal/shoptest"
)

const (
	fillInFlight = 512
	plenty       = "1000000000"
)

// A Market is a shop's products and customers, who never run out of stock or credit.
// There are also the products Parcel and SoldOut.
type Market struct {
	Products int
	Keys     []string // of each customer

	shop   *Shop
	placed int
}

// The special products.
const (
	Parcel  = "parcel"   // waits for the warehouse
	SoldOut = "sold-out" // has no stock
)

// SKU returns the SKU of a product.
func SKU(i int) string { return fmt.Sprintf("sku%06d", i) }

// Customer returns the id of a customer.
func Customer(i int) string { return fmt.Sprintf("customer%06d", i) }

// Open lists and stocks the products, and gives each customer a key and credit.
func (s *Shop) Open(server *Server, products, customers int) *Market {
	s.b.Helper()
	m := &Market{Products: products, Keys: make([]string, customers), shop: s}
	Load(products, fillInFlight, func(c *Conn, i int) error {
		return c.doAll(Admin(http.MethodPut, "admin/products/"+SKU(i), `{"name": "Widget", "price": "2.50"}`),
			Admin(http.MethodPost, "admin/products/"+SKU(i)+"/receipts", `{"quantity": `+plenty+`}`))
	}, server)
	check(s.b, server.Dial().doAll(Admin(http.MethodPut, "admin/products/"+SoldOut, `{"name": "Rarity", "price": 9}`),
		Admin(http.MethodPut, "admin/products/"+Parcel, `{"name": "Parcel", "price": 9, "fulfilment": "manual", "track_stock": false}`)))
	Load(customers, fillInFlight, func(c *Conn, i int) (err error) {
		m.Keys[i], err = c.enrol("admin/customers/" + Customer(i))
		return err
	}, server)
	return m
}

func (c *Conn) enrol(customer string) (key string, _ error) {
	if err := c.doAll(Admin(http.MethodPut, customer, `{"name": "Ada"}`), Admin(http.MethodPost, customer+"/deposits", `{"amount": `+plenty+`}`)); err != nil {
		return "", err
	}
	var issued struct{ Key string }
	body, err := c.Do(Admin(http.MethodPost, customer+"/keys", `{"name": "phone"}`))
	if err == nil {
		err = json.Unmarshal(body, &issued)
	}
	return issued.Key, err
}

func (c *Conn) doAll(requests ...Request) error {
	for _, r := range requests {
		if _, err := c.Do(r); err != nil {
			return err
		}
	}
	return nil
}

// Buy orders one unit, with any further members in the request, and waits for the order to end with the status.
func (c *Conn) Buy(key, sku, status string, more ...string) error {
	body, err := c.Do(Request{http.MethodPost, "orders", key, "Prefer: wait=30\r\n", shoptest.Order(sku, "1", more...)})
	if err == nil && !bytes.Contains(body, []byte(`"status":"`+status+`"`)) {
		err = fmt.Errorf("want a %s order, got %s", status, body)
	}
	return err
}

// Fill places orders until the logs together hold that many events, and waits for all their effects.
func (m *Market) Fill(events int, servers ...*Server) {
	m.shop.b.Helper()
	const mostEventsPerOrder = 14
	for lack := events - m.shop.Events(Logs...); lack > 0; lack = events - m.shop.Events(Logs...) {
		n := lack/mostEventsPerOrder + 10
		Load(n, fillInFlight, func(c *Conn, i int) error { return m.trade(c, m.placed+i) }, servers...)
		m.placed += n
		servers[0].Drain()
	}
}

// trade places the nth order of a mix in which a tenth fail, a twentieth wait for the warehouse,
// another twentieth have a reference, and a seventh are the first customer's.
func (m *Market) trade(c *Conn, n int) error {
	key, sku := m.Keys[n/3%len(m.Keys)], SKU(n%m.Products)
	if n%7 == 0 {
		key = m.Keys[0]
	}
	switch n % 20 {
	case 3, 13:
		return c.Buy(key, SoldOut, "failed")
	case 5:
		return c.doAll(Request{http.MethodPost, "orders", key, "", shoptest.Order(Parcel, "1")})
	case 7:
		return c.Buy(key, sku, "completed", fmt.Sprintf(`"reference": "cart-%d"`, n))
	}
	return c.Buy(key, sku, "completed")
}

// Drain waits until no relay or read model has anything left to do.
func (s *Server) Drain() {
	s.b.Helper()
	conn, before := s.Dial(), ""
	defer conn.Close()
	shoptest.Eventually(s.b, func() error {
		body, err := conn.Do(Admin(http.MethodGet, "admin/subscriptions", ""))
		check(s.b, err)
		still := string(body) == before // one look is not one instant
		if before = string(body); !still || bytes.Count(body, []byte(`"lag":0,`)) != bytes.Count(body, []byte(`"lag":`)) {
			return errors.New("subscriptions are behind: " + before)
		}
		return nil
	})
}
