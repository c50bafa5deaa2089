package bench

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
)

var webhookOrders = flag.Int("webhook-orders", 10_000, "how many orders each part of BenchmarkWebhooks places")

const (
	leastDeliveries  = 2000 // a second
	messagesPerOrder = 4
	ordersTap        = "admin/subscriptions/orders-to-notifications"
)

// BenchmarkWebhooks measures how fast one healthy receiver is served, and what that costs checkout.
func BenchmarkWebhooks(b *testing.B) {
	shop := NewShop(b, Build(b))
	server := shop.Serve("--log-level", "warn", "--webhook-allow", "127.0.0.1")
	w := &webhookShop{b: b, server: server, market: shop.Open(server, 100, 1000), admin: shoptest.Dial(b, "http://"+server.Address).WithKey(AdminKey)}
	w.checkout() // to warm up
	b.ReportMetric(w.checkout(), "orders/s-no-endpoint")

	receiver := w.listen()
	w.report("backlog", w.backlog(receiver))
	w.report("live", w.deliver(receiver, func() { b.ReportMetric(w.checkout(), "orders/s-one-endpoint") }))
	receiver.delay.Store(int64(20 * time.Millisecond))
	w.report("20ms-away", w.backlog(receiver))
	receiver.delay.Store(0)
	w.register(shoptest.Receive(b, shoptest.Hang).URL)
	w.report("beside-a-hang", w.backlog(receiver))
	b.ReportMetric(0, "ns/op")
}

type webhookShop struct {
	b      *testing.B
	server *Server
	market *Market
	admin  shoptest.Client
}

// A counter is a receiver that keeps nothing.
type counter struct{ heard, delay atomic.Int64 }

func (c *counter) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	time.Sleep(time.Duration(c.delay.Load()))
	c.heard.Add(1)
}

func (w *webhookShop) listen() *counter {
	c := &counter{}
	receiver := httptest.NewServer(c)
	w.b.Cleanup(receiver.Close)
	w.register(receiver.URL)
	return c
}

func (w *webhookShop) register(url string) {
	w.admin.Post("admin/webhooks", fmt.Sprintf(`{"url": %q}`, url)).Is(http.StatusCreated)
}

// checkout returns the orders a second.
func (w *webhookShop) checkout() float64 {
	m := w.market
	return Load(*webhookOrders, fillInFlight, func(c *Conn, i int) error { return c.Buy(m.Keys[i%len(m.Keys)], SKU(i%m.Products), "completed") }, w.server).Rate()
}

// backlog returns the deliveries a second for orders that were placed beforehand.
func (w *webhookShop) backlog(receiver *counter) float64 {
	w.admin.Post(ordersTap+"/pause", "").Is(http.StatusOK)
	w.checkout()
	return w.deliver(receiver, func() { w.admin.Post(ordersTap+"/resume", "").Is(http.StatusOK) })
}

// deliver returns the deliveries a second, from the call of cause until the last has arrived.
func (w *webhookShop) deliver(receiver *counter, cause func()) float64 {
	messages, start := int64(*webhookOrders*messagesPerOrder), time.Now()
	receiver.heard.Store(0)
	cause()
	shoptest.Eventually(w.b, func() error {
		if heard := receiver.heard.Load(); heard < messages {
			return fmt.Errorf("%d of %d messages have arrived", heard, messages)
		}
		return nil
	})
	return float64(messages) / time.Since(start).Seconds()
}

func (w *webhookShop) report(part string, rate float64) {
	w.b.ReportMetric(rate, "deliveries/s-"+part)
	if rate < leastDeliveries {
		w.b.Logf("%s: %.0f deliveries a second miss the target of %d", part, rate, leastDeliveries)
	}
}
