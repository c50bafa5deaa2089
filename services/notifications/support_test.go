package notifications_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/till/internal/shoptest"
)

func TestMain(m *testing.M) { os.Exit(shoptest.Main(m)) }

const (
	ordersTap = "orders-to-notifications"
	shipments = `["shipment.requested"]`
	updates   = `["order.updated"]`
)

var purchase = []string{"1 submitted", "2 stock_reserved", "3 shipping", "4 completed"}

// A hook is a receiver that is registered.
type hook struct {
	*shoptest.Receiver
	t            *testing.T
	owner        shoptest.Client
	path, secret string
}

// register adds one of the shop's endpoints until the test ends.
func register(t *testing.T, shop *shoptest.Shop, events string, answer shoptest.Answer) hook {
	t.Helper()
	h := registerAs(t, shop.Admin, "admin/webhooks", events, answer)
	t.Cleanup(func() { shop.Admin.Delete(h.path) })
	return h
}

func registerAs(t *testing.T, owner shoptest.Client, route, events string, answer shoptest.Answer) hook {
	t.Helper()
	receiver := shoptest.Receive(t, answer)
	made := owner.Post(route, fmt.Sprintf(`{"url": %q, "events": %s}`, receiver.URL, events)).Is(201)
	return hook{receiver, t, owner, route + "/" + made.Text("id"), made.Text("secret")}
}

// signed returns the attempts once there are n, having checked their signatures.
func (h hook) signed(n int) []shoptest.Webhook {
	h.t.Helper()
	heard := h.Await(n)
	for _, w := range heard {
		if err := w.Verify(h.secret); err != nil {
			h.t.Errorf("%s: %v", w.ID(), err)
		}
	}
	return heard
}

// logs waits until the endpoint's one delivery matches want, and returns its path.
func (h hook) logs(want string) string {
	h.t.Helper()
	return h.path + "/deliveries/" + h.owner.Until(h.path+"/deliveries", `{"items": [`+want+`]}`).Text("items.0.id")
}

// all returns everything that the endpoint is sent for the orders so far.
func (h hook) all(shop *shoptest.Shop) []shoptest.Webhook {
	h.t.Helper()
	shop.Drain(ordersTap)
	h.owner.Until(h.path+"/deliveries?status=pending", `{"items": []}`)
	return h.signed(0)
}

// story returns the version and status in each attempt about the order, by version.
func story(heard []shoptest.Webhook, order string) (steps []string) {
	for _, w := range heard {
		if w.Text("data.id") == order {
			steps = append(steps, w.Text("data.version")+" "+w.Text("data.status"))
		}
	}
	return slices.Sorted(slices.Values(steps))
}

// data returns what the message shows, without the version.
func data(t *testing.T, w shoptest.Webhook) map[string]any {
	t.Helper()
	members := object(t, w.Body)["data"].(map[string]any)
	delete(members, "version")
	return members
}

func object(t *testing.T, text string) (members map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &members); err != nil {
		t.Fatal(err)
	}
	return members
}

// parcel places an order that waits for the warehouse, which causes one shipment.requested.
func parcel(shop *shoptest.Shop) (order string) {
	return shop.Pending(shop.Customer("10"), shop.Product("1", "1", shoptest.Manual), "1")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
