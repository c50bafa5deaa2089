package bench

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"example.com/till/internal/load"
	"example.com/till/internal/shoptest"
)

// writes measures every kind of command. Each clock runs until all effects are stored.
func writes(_ *testing.B, small, large *shop) {
	onBoth("WRITES", small, large, func(s *shop) []figure {
		server := s.serve()
		m := server.openWarm(`"buyback_price": 1`)
		return slices.Concat(completedOrders(m), failedOrders(server, m), afterSale(server, m), []figure{server.stop()})
	})
	small.run("audit") // of what the load's own record does not follow
}

func completedOrders(m market) []figure {
	defer m.checkBooks()
	n, usual := *size.market, lasting(*size.duration)
	lines := func(lines, clients int) figure {
		return rateOf(fmt.Sprintf("%d lines, %d in flight, orders", lines, clients),
			m.checkout(load.Plan{Clients: clients, Duration: usual.Duration}, load.Shape{Products: n, Customers: n, Lines: lines}))
	}
	return []figure{
		rateOf("spread, orders", m.checkout(usual, m.spread)),
		rateOf("one product, orders", m.checkout(usual, load.Shape{Products: 1, Customers: n, Lines: 1})),
		rateOf("one wallet, orders", m.checkout(usual, load.Shape{Products: n, Customers: 1, Lines: 1})),
		rateOf("one client, orders", m.checkout(load.Plan{Clients: 1, Duration: usual.Duration}, m.spread)),
		lines(min(20, n), *size.clients),
		lines(min(1000, n), 16),
	}
}

func failedOrders(server *server, m market) []figure {
	broke := brokeCustomers(server)
	return []figure{
		rateOf("out of stock, orders", server.runToTheEnd(lasting(*size.duration), func(c *load.Conn, _ int) error {
			return buySoldOut(c, m.Key(m.spread.Pick().Customer))
		})),
		rateOf("insufficient funds, orders", server.runToTheEnd(lasting(*size.duration), func(c *load.Conn, _ int) error {
			order := m.spread.Pick()
			return c.Order(broke[order.Customer], order.ID, m.Body(order), "insufficient_funds")
		})),
	}
}

// brokeCustomers returns their keys.
func brokeCustomers(server *server) []string {
	keys := make([]string, *size.market)
	server.run(counting(len(keys)), func(c *load.Conn, i int) error {
		var issued struct{ Key string }
		path := fmt.Sprint("admin/customers/broke-", i)
		err := errors.Join(c.DoAll(load.Admin(http.MethodPut, path, `{"name": "Ada"}`)), c.Decode(post(path+"/keys", `{"name": "phone"}`), &issued))
		keys[i] = issued.Key
		return err
	})
	return keys
}

func afterSale(server *server, m market) []figure {
	orders := buyPairs(server, m)
	unit := func(n int) string { return m.SKU(orders[n].Lines[0].Product) }
	return []figure{
		rateOf("deposits", server.runToTheEnd(lasting(*size.duration), func(c *load.Conn, n int) error {
			return c.DoAll(post("admin/customers/"+m.Customer(n%*size.market)+"/deposits", fmt.Sprintf(`{"amount": 5, "reference": "payment %d"}`, n)))
		})),
		rateOf("sales", server.runToTheEnd(counting(len(orders)), func(c *load.Conn, n int) error {
			return c.DoAll(load.Request{Method: http.MethodPost, Path: "desk/sell", Key: m.Key(orders[n].Customer), Body: fmt.Sprintf(`{"sku": %q, "quantity": 1}`, unit(n))})
		})),
		rateOf("returns", server.runToTheEnd(counting(len(orders)), func(c *load.Conn, n int) error {
			return c.DoAll(post("admin/orders/"+orders[n].ID+"/returns", shoptest.Order(unit(n), "1", `"restock": true`)))
		})),
	}
}

// buyPairs returns orders of two units: one to sell, and one to return.
func buyPairs(server *server, m market) (orders []load.Order) {
	var mu sync.Mutex
	server.runToTheEnd(lasting(*size.duration), func(c *load.Conn, _ int) error {
		order := m.spread.Pick()
		order.Lines[0].Quantity = 2
		mu.Lock()
		orders = append(orders, order)
		mu.Unlock()
		return m.Buy(c, order)
	})
	return orders
}
