package api_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/till/internal/app"
	"example.com/till/internal/shoptest"
)

func TestMain(m *testing.M) { os.Exit(shoptest.Main(m)) }

const (
	completed = `{"status": "completed", "settled": true, "failure": null}`
	noOrder   = "00000000-0000-4000-8000-000000000000"
)

var logs = []string{"orders", "inventory", "wallet", "shipping", "invoicing", "catalog"}

func failed(code string) string {
	return fmt.Sprintf(`{"status": "failed", "failure": {"code": %q}}`, code)
}

func settled(code string) string {
	return fmt.Sprintf(`{"status": "failed", "settled": true, "failure": {"code": %q}}`, code)
}

func balance(amount string) string { return fmt.Sprintf(`{"balance": %q}`, amount) }

func stock(onHand, reserved, available string) string {
	return fmt.Sprintf(`{"on_hand": %q, "reserved": %q, "available": %q}`, onHand, reserved, available)
}

func stockOf(sku string) string { return "products/" + sku + "/stock" }

func dispatch(shop *shoptest.Shop, order string) shoptest.Reply {
	return shop.Admin.Post("admin/shipments/"+order+"/dispatch", fmt.Sprintf(`{"tracking_number": "TN-%s"}`, order))
}

func manualTimeout(d time.Duration) shoptest.Option {
	return func(c *app.Config) { c.TimeoutManualShipping = d }
}

// outcomes counts the replies by status and, for an order or a problem, by how it ended.
func outcomes(replies []shoptest.Reply) map[string]int {
	counts := map[string]int{}
	for _, r := range replies {
		counts[strings.TrimSpace(fmt.Sprintf("%d %s%s", r.Status, r.Text("code"), r.Text("failure.code")))]++
	}
	return counts
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
