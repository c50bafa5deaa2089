package bench

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
)

const (
	messagesPerOrder = 4
	ordersTap        = "admin/subscriptions/orders-to-notifications"
)

// webhooks measures how fast one healthy receiver is served, and what that costs checkout.
func webhooks(b *testing.B, small, large *shop) {
	onBoth("WEBHOOKS", small, large, func(s *shop) []figure {
		server := s.serve("--webhook-allow", "127.0.0.1")
		defer server.Stop()
		w := hooked{server, server.openWarm(), newReceiver(b)}
		unheard := w.checkout("no endpoint")
		server.drain()
		_, remove := hook(server.admin, "admin/webhooks", w.url)
		defer remove()

		var heard figure
		backlog := w.backlog("from a backlog")
		live := w.deliver("during checkout", func() { heard = w.checkout("one endpoint") })
		return []figure{unheard, heard, live, backlog, w.toSlowReceiver(), w.besideAHang()}
	})
}

// A receiver keeps nothing.
type receiver struct {
	url          string
	heard, delay atomic.Int64
}

func newReceiver(b *testing.B) *receiver {
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, message *http.Request) {
		_, _ = io.Copy(io.Discard, message.Body)
		time.Sleep(time.Duration(r.delay.Load()))
		r.heard.Add(1)
	}))
	b.Cleanup(server.Close)
	r.url = server.URL
	return r
}

// hook adds an endpoint to a list of them. It must be removed before other sections use the shop.
func hook(owner shoptest.Client, list, url string) (id string, remove func()) {
	id = owner.Post(list, fmt.Sprintf(`{"url": %q}`, url)).Is(http.StatusCreated).Text("id")
	return id, func() { owner.Delete(list + "/" + id).Is(http.StatusNoContent) }
}

type hooked struct {
	server *server
	market market
	*receiver
}

func (w hooked) checkout(name string) figure {
	return rateOf(name+", orders", w.market.checkout(counting(*size.webhookOrders), w.market.spread))
}

func (w hooked) toSlowReceiver() figure {
	w.delay.Store(int64(20 * time.Millisecond))
	defer w.delay.Store(0)
	return w.backlog("to a receiver that takes 20 ms")
}

func (w hooked) besideAHang() figure {
	_, remove := hook(w.server.admin, "admin/webhooks", shoptest.Receive(w.server.b, shoptest.Hang).URL)
	defer remove()
	return w.backlog("beside a receiver that hangs")
}

// backlog times the deliveries for orders that were placed beforehand.
func (w hooked) backlog(name string) figure {
	w.server.admin.Post(ordersTap+"/pause", "").Is(http.StatusOK)
	w.checkout(name)
	return w.deliver(name, func() { w.server.admin.Post(ordersTap+"/resume", "").Is(http.StatusOK) })
}

// deliver times the deliveries from the call of cause until the last has arrived.
func (w hooked) deliver(name string, cause func()) figure {
	messages, start := int64(*size.webhookOrders*messagesPerOrder), time.Now()
	w.heard.Store(0)
	cause()
	shoptest.Eventually(w.server.b, func() error {
		if heard := w.heard.Load(); heard < messages {
			return fmt.Errorf("%d of %d messages have arrived", heard, messages)
		}
		return nil
	})
	return figure{name: name + ", deliveries/s", value: float64(messages) / time.Since(start).Seconds()}
}
