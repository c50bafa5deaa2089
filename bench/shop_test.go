package bench

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"

	"example.com/till/internal/load"
	"example.com/till/internal/shoptest"
)

const (
	parcel  = "parcel"   // a product that waits for the warehouse
	soldOut = "sold-out" // a product that has no stock
)

// A shop is a site with a history. Between sections no server runs on it,
// and so none has the end of a log in its memory.
type shop struct {
	site
	regulars market // whose orders are the history; the first customer is by far the busiest

	growingMB float64 // the peak memory of the servers that wrote the history
}

func sharedShops(b *testing.B) (small, large *shop) {
	small, large = &shop{site: newSite(b)}, &shop{site: newSite(b)}
	small.growToEvents(*size.events / 100)
	large.growToEvents(*size.events)
	return small, large
}

// seenBy returns the same shop for a section.
func (s *shop) seenBy(b *testing.B) *shop {
	seen := *s
	seen.site, seen.regulars.b = siteOn(b, s.Cluster), b
	return &seen
}

// growToEvents opens the shop with as many products and customers as suit that size, and fills it.
func (s *shop) growToEvents(events int) {
	const mostEventsPerOrder = 14
	server := s.serve()
	s.regulars = server.open(max(events/2000, 25), max(events/1000, 10))
	server.admin.Put("admin/products/"+soldOut, `{"name": "Rarity", "price": 9}`).Is(http.StatusCreated)
	server.admin.Put("admin/products/"+parcel, `{"name": "Parcel", "price": 9, "fulfilment": "manual", "track_stock": false}`).Is(http.StatusCreated)
	server.run(counting(100), s.trade) // some of every kind, however small the shop
	s.grow(server, func() int { return (events - s.events(logs...) + mostEventsPerOrder - 1) / mostEventsPerOrder })
}

func (s *shop) growToOrders(orders int) {
	server := s.serve()
	s.grow(server, func() int { return orders - s.orders(server) })
}

func (s *shop) orders(server *server) int {
	server.drain()
	return value[int](s.site, "orders", `SELECT count(*) FROM order_status`)
}

// grow places orders until none lack, and then stops the server.
func (s *shop) grow(server *server, lacking func() int) {
	const round = 200_000
	start := time.Now()
	for lack := lacking(); lack > 0; lack = lacking() {
		if result := server.runToTheEnd(counting(min(lack, round)), s.trade); lack > round/10 {
			progress("filling: %d events after %.0f s, at %.0f orders/s", s.events(logs...), time.Since(start).Seconds(), result.Rate())
		}
	}
	s.growingMB = max(s.growingMB, server.stop().value)
	s.checkpoint()
}

// trade places the nth order of a mix in which a tenth fail, a twentieth wait for the warehouse,
// another twentieth have a reference, and a seventh are the first customer's.
func (s *shop) trade(c *load.Conn, n int) error {
	m, order := s.regulars, s.regulars.spread.Pick()
	if n%7 == 0 {
		order.Customer = 0
	}
	switch key := m.Key(order.Customer); n % 20 {
	case 3, 13:
		return buySoldOut(c, key)
	case 5:
		return c.DoAll(load.Request{Method: http.MethodPost, Path: "orders", Key: key, Body: shoptest.Order(parcel, "1")})
	case 7:
		return m.Buy(c, order, fmt.Sprintf(`"reference": "cart-%d"`, n))
	}
	return m.Buy(c, order)
}

func buySoldOut(c *load.Conn, key string) error {
	return c.Order(key, uuid.NewString(), shoptest.Order(soldOut, "1"), "out_of_stock")
}

// busiestStream returns the name and the length of the busiest customer's wallet.
func (s *shop) busiestStream() (name string, events int) {
	name = "wallet-" + s.regulars.Customer(0)
	return name, value[int](s.site, "wallet", `SELECT max(version) FROM events WHERE stream = $1`, name)
}
