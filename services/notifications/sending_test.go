package notifications_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/till/internal/app"
	"example.com/till/internal/shoptest"
)

func TestAFailedDeliveryIsRetriedUnderOneIDAndSignedEachTime(t *testing.T) {
	shop := shoptest.Shared(t)
	h := register(t, shop, shipments, shoptest.Statuses(500, 500, 200))
	order := parcel(shop)
	h.logs(fmt.Sprintf(`{"order_id": %q, "status": "delivered", "attempts": 3, "response_status": 200, "error": null, "next_attempt_at": null}`, order))
	heard := h.signed(3)
	equal(t, "attempts", len(heard), 3)
	for _, w := range heard {
		equal(t, "id and body", w.ID()+w.Body, heard[0].ID()+heard[0].Body)
	}
}

func TestAReceiverThatHangsDelaysNeitherOthersNorCheckout(t *testing.T) {
	shop := shoptest.Start(t, func(c *app.Config) { c.Webhooks.Timeout = time.Hour })
	sku, ada := shop.Product("1", "50"), shop.Customer("50")
	stuck, healthy := register(t, shop, updates, shoptest.Hang), register(t, shop, updates, shoptest.Statuses())
	ada.Buy(sku, "1").Is(201)
	stuck.Await(2)
	for range 49 {
		shop.Admin.As(ada.ID).Buy(sku, "1").Is(201, `{"status": "completed"}`)
	}
	equal(t, "messages to the healthy receiver", len(healthy.all(shop)), 200)
	equal(t, "attempts at the one that hangs", len(stuck.Heard()), 2)
}

func TestAnAttemptThatTimesOutIsRetried(t *testing.T) {
	shop := shoptest.Start(t, func(c *app.Config) { c.Webhooks.Timeout, c.Webhooks.Retry = 500*time.Millisecond, time.Second })
	h := register(t, shop, shipments, shoptest.Hang)
	parcel(shop)
	h.logs(`{"status": "pending", "response_status": null, "error": "no answer came in time"}`)
	h.signed(2)
}

func TestARedirectIsNotFollowed(t *testing.T) {
	shop, target := shoptest.Shared(t), shoptest.Receive(t, shoptest.Statuses())
	h := register(t, shop, shipments, func(w http.ResponseWriter, r *http.Request, _ int) {
		http.Redirect(w, r, target.URL, http.StatusTemporaryRedirect)
	})
	parcel(shop)
	h.logs(`{"status": "pending", "response_status": 307, "error": "redirects are not followed"}`)
	equal(t, "requests at the target", len(target.Heard()), 0)
}

func TestANameThatResolvesToAPrivateAddressIsRefusedWhenConnecting(t *testing.T) {
	shop := shoptest.Start(t, func(c *app.Config) { c.Webhooks.Allow = nil })
	var connections atomic.Int64
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.StartTLS()
	defer server.Close()
	shop.Admin.Post("admin/webhooks", fmt.Sprintf(`{"url": %q}`, server.URL)).Refused(422, "invalid_request", "url")

	byName := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	id := shop.Admin.Post("admin/webhooks", fmt.Sprintf(`{"url": %q, "events": %s}`, byName, shipments)).Is(201).Text("id")
	parcel(shop)
	shop.Admin.Until("admin/webhooks/"+id+"/deliveries", `{"items": [{"error":
		"refused when connecting: only public addresses are reached, and only over HTTPS, unless the shop's webhook-allow lists them"}]}`)
	equal(t, "connections", connections.Load(), 0)
}

func TestAnAnswerWithoutEndIsNotReadToItsEnd(t *testing.T) {
	shop := shoptest.Start(t, func(c *app.Config) { c.Webhooks.Timeout = time.Hour })
	h := register(t, shop, shipments, func(w http.ResponseWriter, r *http.Request, _ int) {
		_, _ = w.Write(make([]byte, 1<<20))
		<-r.Context().Done()
	})
	parcel(shop)
	h.logs(`{"status": "delivered"}`)
}

func TestGoneDisablesAnEndpointUntilItIsEnabled(t *testing.T) {
	shop := shoptest.Shared(t)
	h := register(t, shop, shipments, shoptest.Statuses(410))
	parcel(shop)
	shop.Admin.Until(h.path, `{"disabled": true}`)
	witness := register(t, shop, shipments, shoptest.Statuses(500, 500))
	parcel(shop)
	witness.Await(3) // by when the first would have been retried
	h.logs(`{"status": "pending", "attempts": 1, "response_status": 410}`)

	shop.Admin.Post(h.path+"/enable", "").Is(200, `{"disabled": false}`)
	h.logs(`{"status": "delivered", "attempts": 2}`)
}

func TestADeliveryThatWasGivenUpCanBeRedelivered(t *testing.T) {
	shop := shoptest.Shared(t)
	var healed atomic.Bool
	h := register(t, shop, shipments, func(w http.ResponseWriter, _ *http.Request, _ int) {
		if !healed.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	order := parcel(shop)
	h.logs(`{"response_status": 500}`)
	shop.SQL("notifications", `UPDATE deliveries SET attempts = 99, due_at = now() WHERE order_id = $1 RETURNING id`, order)
	delivery := h.logs(`{"status": "failed", "attempts": 100, "next_attempt_at": null}`)

	healed.Store(true)
	shop.Admin.Post(delivery+"/redeliver", "").Is(202, `{"status": "pending"}`)
	h.logs(`{"status": "delivered", "attempts": 101}`)
	shop.Admin.Post(h.path+"/deliveries/0/redeliver", "").Refused(404, "not_found")
}

func TestAnOldSecretSignsBesideTheNewOneForADay(t *testing.T) {
	shop := shoptest.Shared(t)
	h := register(t, shop, shipments, shoptest.Statuses())
	old := h.secret
	h.secret = shop.Admin.Post(h.path+"/rotate", "").Is(200).Text("secret")
	parcel(shop)
	equal(t, "the old secret verifies", h.signed(1)[0].Verify(old) == nil, true)

	shop.SQL("notifications", `UPDATE endpoints SET old_secret_until = old_secret_until - interval '1 day' RETURNING id`)
	parcel(shop)
	equal(t, "the old secret verifies a day later", h.signed(2)[1].Verify(old) == nil, false)
}

func TestOnlyOldDeliveriesArePruned(t *testing.T) {
	shop := shoptest.Start(t)
	shop.SQL("notifications", `
		INSERT INTO deliveries (endpoint_id, topic, order_id, version, occurred_at, due_at, created_at)
		SELECT 'wh', '', n, 1, now(), NULL, now() - CASE WHEN n <= 2500 THEN interval '15 days' ELSE interval '13 days' END
		FROM generate_series(1, 2502) n RETURNING id`)
	shop.Replica() // a process prunes when it starts
	shoptest.Eventually(t, func() error {
		if left := strings.Join(shop.SQL("notifications", `SELECT order_id FROM deliveries ORDER BY id LIMIT 3`), " "); left != "2501 2502" {
			return fmt.Errorf("the first deliveries left are %s", left)
		}
		return nil
	})
}
