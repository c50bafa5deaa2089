package shoptest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Manual is the term of a product that waits for the warehouse.
const Manual = `"fulfilment": "manual"`

// Product lists a product with stock, which may be "0", and returns its SKU.
// Each term is a further member of the request, such as `"step": "0.5"`.
func (s *Shop) Product(price, stock string, terms ...string) (sku string) {
	s.t.Helper()
	sku = "P" + rand.Text()[:10]
	s.Admin.Put("admin/products/"+sku, object(terms, `"name": "Widget", "price": %q`, price)).Is(http.StatusCreated)
	if stock != "0" {
		s.Admin.Post("admin/products/"+sku+"/receipts", object(nil, `"quantity": %q`, stock)).Is(http.StatusCreated)
	}
	return sku
}

// A Customer is a client with a customer's key.
type Customer struct {
	Client
	ID, Key, KeyID string
}

// Customer returns a new customer with a key and credit, which may be "0".
func (s *Shop) Customer(credit string) Customer {
	s.t.Helper()
	id := "C" + rand.Text()[:10]
	s.Admin.Put("admin/customers/"+id, `{"name": "Ada"}`).Is(http.StatusCreated)
	key := s.Admin.Post("admin/customers/"+id+"/keys", `{"name": "phone"}`).Is(http.StatusCreated)
	if credit != "0" {
		s.Admin.Post("admin/customers/"+id+"/deposits", object(nil, `"amount": %q`, credit)).Is(http.StatusCreated)
	}
	return Customer{Client: s.Public.WithKey(key.Text("key")), ID: id, Key: key.Text("key"), KeyID: key.Text("id")}
}

// On returns the customer's client of another replica.
func (c Customer) On(replica *Shop) Client { return replica.Public.WithKey(c.Key) }

// Order returns the body of an order with one line, and any further members.
func Order(sku, quantity string, more ...string) string {
	return object(more, `"lines": [{"sku": %q, "quantity": %q}]`, sku, quantity)
}

// Buy places an order of one line and waits for it to end.
func (c Client) Buy(sku, quantity string, more ...string) Reply {
	return c.Waiting().Post("orders", Order(sku, quantity, more...))
}

// Place places an order of one line and returns its id at once.
func (c Client) Place(sku, quantity string, more ...string) (id string) {
	c.t.Helper()
	return c.Post("orders", Order(sku, quantity, more...)).Is(http.StatusAccepted).Text("id")
}

// Pending places an order of a manual product, and returns its id once the warehouse has it.
func (s *Shop) Pending(c Customer, sku, quantity string, more ...string) (id string) {
	s.t.Helper()
	id = c.Place(sku, quantity, more...)
	s.UntilEvent("shipping", "shipment-"+id, "ShipmentQueued")
	return id
}

// Events returns the types of the events in a service's stream.
func (s *Shop) Events(service, stream string) []string {
	s.t.Helper()
	return s.SQL(service, `SELECT type FROM events WHERE stream = $1 ORDER BY version`, stream)
}

// UntilEvent waits until a service's stream has an event of the type.
func (s *Shop) UntilEvent(service, stream, eventType string) {
	s.t.Helper()
	Eventually(s.t, func() error {
		if types := s.Events(service, stream); !slices.Contains(types, eventType) {
			return fmt.Errorf("%s has %v, and no %s", stream, types, eventType)
		}
		return nil
	})
}

func object(more []string, format string, args ...any) string {
	return "{" + strings.Join(append([]string{fmt.Sprintf(format, args...)}, more...), ", ") + "}"
}
