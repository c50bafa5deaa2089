package faults

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

var quickWebhooks = []string{"TILL_WEBHOOK_ALLOW=127.0.0.1", "TILL_WEBHOOK_RETRY=500ms", "TILL_WEBHOOK_TIMEOUT=2s"}

// A warehouse is a receiver of shipment requests that misbehaves until it is healed.
type warehouse struct {
	*shoptest.Receiver
	healed             atomic.Bool
	deliveries, secret string
}

func newWarehouse(t *testing.T, r *tilltest.Replica, fault shoptest.Answer) *warehouse {
	t.Helper()
	w := &warehouse{}
	w.Receiver = shoptest.Receive(t, func(answer http.ResponseWriter, request *http.Request, _ int) {
		if !w.healed.Load() {
			fault(answer, request, 1)
		}
	})
	made := r.Admin.Post("admin/webhooks", fmt.Sprintf(`{"url": %q, "events": ["shipment.requested"]}`, w.URL)).Is(201)
	w.deliveries, w.secret = "admin/webhooks/"+made.Text("id")+"/deliveries", made.Text("secret")
	return w
}

// recovers heals the warehouse, and requires that its one message is then delivered under the same id.
func (w *warehouse) recovers(t *testing.T, r *tilltest.Replica) {
	t.Helper()
	w.healed.Store(true)
	r.Admin.Until(w.deliveries, `{"items": [{"status": "delivered"}]}`)
	heard := w.Await(2)
	for _, attempt := range heard {
		if err := attempt.Verify(w.secret); err != nil || attempt.ID() != heard[0].ID() {
			t.Errorf("after %s came %s, whose signature gave the error %v", heard[0].ID(), attempt.ID(), err)
		}
	}
}

func TestWebhooksResumeAfterAKillBetweenAttemptsOrDuringOne(t *testing.T) {
	t.Parallel()
	site := tilltest.NewSite(t, quickWebhooks...)
	r := site.Serve()
	failing, hanging := newWarehouse(t, r, shoptest.Statuses(500)), newWarehouse(t, r, shoptest.Hang)
	r.Customer("0").Place(r.Product("0", "1", shoptest.Manual), "1")
	r.Admin.Until(failing.deliveries, `{"items": [{"status": "pending", "response_status": 500}]}`)
	hanging.Await(1)
	r.Kill()

	r = site.Serve()
	failing.recovers(t, r)
	hanging.recovers(t, r)
}

func TestAPendingWebhookIsDeliveredFromARestoredBackup(t *testing.T) {
	t.Parallel()
	site, dir := tilltest.NewSite(t, quickWebhooks...), t.TempDir()
	r := site.Serve()
	failing := newWarehouse(t, r, shoptest.Statuses(500))
	r.Customer("0").Place(r.Product("0", "1", shoptest.Manual), "1")
	failing.Await(1)
	site.Till("backup", dir).Exits(0).Says("Saved 8 databases")
	r.Kill()

	next := tilltest.NewSite(t, quickWebhooks...)
	next.Till("restore", dir).Exits(0)
	failing.recovers(t, next.Serve())
}
