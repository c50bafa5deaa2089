package audit_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

// A history is a shop at rest that has seen every flow. In the texts given
// to fill, a name in braces stands for one of its orders, products or customers.
type history struct {
	*shop
	names []string
}

func (h *history) name(name, id string) string {
	h.names = append(h.names, "{"+name+"}", id)
	return id
}

func (h *history) fill(text string) string { return strings.NewReplacer(h.names...).Replace(text) }

func mixedHistory(t *testing.T) *history {
	h := &history{shop: start(t)}
	ada := h.Customer("1000")
	h.name("ada", ada.ID)
	h.name("deposit", h.Admin.Post("admin/customers/"+ada.ID+"/deposits", `{"amount": "7.05", "source": "card"}`).Is(http.StatusCreated).Text("id"))
	h.Admin.Post("admin/customers/"+ada.ID+"/withdrawals", `{"amount": "0.05"}`).Is(http.StatusCreated)
	h.tradeInstant(ada)
	h.tradeManual(ada)
	h.tradeOddNames()
	h.tradeAfterSale()
	h.rest()
	return h
}

func (h *history) tradeInstant(ada shoptest.Customer) {
	gold := h.name("gold", h.Product("8.1234", "100", `"step": "0.25"`, `"max_per_customer": "10"`, `"buyback_price": "0"`))
	h.name("receipt", h.Admin.Post("admin/products/"+gold+"/receipts", `{"quantity": "5"}`).Is(http.StatusCreated).Text("id"))
	h.Admin.Post("admin/products/"+gold+"/write-offs", `{"quantity": "0.25"}`).Is(http.StatusCreated)
	h.name("bought", ada.Buy(gold, "2.5").Is(http.StatusCreated, `{"status": "completed"}`).Text("id"))
	h.name("consumption", ada.Post("me/holdings/"+gold+"/consume", `{"quantity": "0.5"}`).Is(http.StatusCreated).Text("id"))

	free := h.Product("0", "0", `"track_stock": false`)
	ada.Buy(free, "3").Is(http.StatusCreated, `{"status": "completed"}`)
	ada.Post("me/holdings/"+free+"/consume", `{"quantity": "3"}`).Is(http.StatusCreated)

	fails := func(r shoptest.Reply, code string) string {
		return r.Is(http.StatusCreated, fmt.Sprintf(`{"failure": {"code": %q}}`, code)).Text("id")
	}
	h.name("unpaid", fails(h.Customer("0").Buy(gold, "1"), "insufficient_funds"))
	fails(ada.Buy(gold, "9"), "purchase_limit")
	fails(ada.Buy(h.Product("1", "0"), "1"), "out_of_stock")
	fails(ada.Buy(h.Product("60000", "1"), "1"), "limit_exceeded")
}

func (h *history) tradeManual(ada shoptest.Customer) {
	mug := h.name("mug", h.Product("12", "20", shoptest.Manual))
	h.dispatch(h.name("shipped", h.Pending(ada, mug, "2")))
	h.name("waiting", h.Pending(ada, mug, "1"))
	ada.Post("orders/"+h.name("cancelled", h.Pending(ada, mug, "3"))+"/cancel", "").Is(http.StatusAccepted)
	h.Admin.Post("admin/shipments/"+h.Pending(ada, mug, "1")+"/fail", `{"reason": "broken"}`).Is(http.StatusOK)
	h.force(h.Pending(ada, mug, "1"))

	both := ada.Post("orders", h.fill(`{"lines": [{"sku": "{mug}", "quantity": 1}, {"sku": "{gold}", "quantity": 1}]}`)).Is(http.StatusAccepted).Text("id")
	h.UntilEvent("shipping", "shipment-"+both, "ShipmentQueued")
	h.dispatch(both)

	release := h.Hold("orders-to-inventory")
	h.force(ada.Place(mug, "1"))
	release()
}

func (h *history) tradeOddNames() {
	const customer, sku = "a-b%25|é", "x-%252D%20Ä"
	h.Admin.Put("admin/products/"+sku, `{"name": "Ä \"<|>\"", "price": "999999999999", "max_per_customer": 2, "track_stock": false,
		"attributes": {"z": [1.50, "\u00e9\/<"], "a": null}}`).Is(http.StatusCreated)
	h.Admin.Put("admin/customers/"+customer, `{"name": "Odd"}`).Is(http.StatusCreated)
	h.Admin.Post("admin/customers/"+customer+"/deposits", `{"amount": "999999999999.99"}`).Is(http.StatusCreated)
	h.Admin.As("a-b%|é").Waiting().Post("orders", `{"lines": [{"sku": "x-%2D Ä", "quantity": 2, "unit_price": "0.0001"}]}`).
		Is(http.StatusCreated, `{"status": "completed"}`)
}

func (h *history) tradeAfterSale() {
	bob := h.Customer("0")
	h.name("bob", bob.ID)
	made := func(name string, r shoptest.Reply) { h.name(name, r.Is(http.StatusCreated).Text("id")) }
	made("charged back", h.Admin.Post("admin/customers/"+bob.ID+"/deposits", `{"amount": "20", "source": "card"}`))
	gem := h.name("gem", h.Product("1.335", "50", `"buyback_price": "1.005"`, `"max_per_customer": 20`))
	song := h.Product("1", "0", `"buyback_price": "1"`, `"track_stock": false`)
	made("returned", bob.Waiting().Post("orders", fmt.Sprintf(`{"lines": [{"sku": %q, "quantity": 3}, {"sku": %q, "quantity": 2}]}`, gem, song)))
	made("kept", bob.Buy(gem, "5"))
	made("part", h.Admin.Post(h.fill("admin/orders/{kept}/returns"), shoptest.Order(gem, "1", `"restock": false`)))
	made("sale", bob.Post("desk/sell", fmt.Sprintf(`{"sku": %q, "quantity": 1}`, gem)))
	made("return", h.Admin.Post(h.fill("admin/orders/{returned}/returns"), shoptest.Order(gem, "1", `"restock": true`)))
	made("rest", h.Admin.Post(h.fill("admin/orders/{returned}/returns"), `{"restock": true}`))
	bob.Buy(song, "1").Is(http.StatusCreated)
	h.Drain("orders-to-wallet")
	made("untracked sale", bob.Post("desk/sell", fmt.Sprintf(`{"sku": %q, "quantity": 1}`, song)))
	h.Admin.Post(h.fill("admin/deposits/{charged back}/reverse"), "").Is(http.StatusCreated, `{"lost": "4.35"}`)
}

func TestAudit(t *testing.T) {
	h := mixedHistory(t)
	t.Run("a sound history passes, and every event is read once", h.testSound)
	t.Run("planted", h.testPlanted)
	t.Run("every read model is compared", h.testEveryModel)
	t.Run("a flood of one kind is cut short, and hides no other", h.testFlood)
	t.Run("the house's totals turn a folio at position 4096", h.testFolios)
	t.Run("large events are read across pages", h.testLargeEvents)
}

func (h *history) testSound(t *testing.T) {
	var stored int64
	for service := range h.pools {
		count, err := strconv.ParseInt(h.SQL(service, `SELECT count(*) FROM events`)[0], 10, 64)
		must(t, err)
		stored += count
	}
	if report := h.audit(t); !report.OK || report.Pending != 0 || report.Events != stored || report.Violations == nil {
		t.Errorf("got %+v, want %d events and nothing else", report, stored)
	}
}

// tamper runs statements in a service's database, and puts its tables back when the test ends.
func (h *history) tamper(t *testing.T, service, statements string) {
	t.Helper()
	var save, restore string
	for _, table := range append(h.SQL(service, `SELECT name FROM projections`), "events", "projections") {
		save += fmt.Sprintf(`CREATE TEMP TABLE saved_%s AS TABLE %[1]s;`, table)
		restore += fmt.Sprintf(`DELETE FROM %s; INSERT INTO %[1]s TABLE saved_%[1]s; DROP TABLE saved_%[1]s;`, table)
	}
	h.exec(t, service, save)
	t.Cleanup(func() { h.exec(t, service, restore) })
	h.exec(t, service, h.fill(statements))
}

func (h *history) testEveryModel(t *testing.T) {
	for service := range h.pools {
		for _, table := range h.SQL(service, `SELECT name FROM projections`) {
			t.Run(table, func(t *testing.T) {
				rows := h.SQL(service, `SELECT count(*) FROM `+table)[0]
				h.tamper(t, service, `DELETE FROM `+table)
				if report := h.audit(t); report.OK || strconv.Itoa(report.Total) != rows {
					t.Errorf("got %+v, want a violation for each of %s rows", report, rows)
				}
			})
		}
	}
}

func (h *history) testFlood(t *testing.T) {
	before := h.audit(t).Events
	h.tamper(t, "shipping", `DELETE FROM shipments WHERE order_id = '{shipped}';
		INSERT INTO events SELECT 1000 + n, 1, now(), 1, 'junk-' || n, 'Junk', '', '', '', '', '', '{}' FROM generate_series(1, 5000) n`)
	report := h.audit(t)
	if report.Total != 5001 || len(report.Violations) != 101 || report.Events != before+5000 ||
		!reports(report, "read_model", "shipping", h.fill("shipments:{shipped}")) {
		t.Errorf("got %d listed of %d in %d events", len(report.Violations), report.Total, report.Events)
	}
}

// The log opens with two deposits, whose entries move to positions 4094 and 4096.
func (h *history) testFolios(t *testing.T) {
	h.tamper(t, "wallet", `UPDATE events SET position = position + 4093; UPDATE projections SET position = 4096; DELETE FROM house_totals`)
	report := h.audit(t)
	for _, row := range []string{"house_totals:0/funding:external", "house_totals:1/funding:card"} {
		if !reports(report, "read_model", "wallet", row) {
			t.Errorf("got %+v, want %s to be missing", report, row)
		}
	}
}

func (h *history) testLargeEvents(t *testing.T) {
	before := h.audit(t).Events
	const pad = `UPDATE events SET data = (repeat(' ', 3000000) || data)::json WHERE position <= 5`
	h.tamper(t, "orders", pad)
	h.tamper(t, "wallet", pad)
	if report := h.audit(t); !report.OK || report.Events != before {
		t.Errorf("got %+v, want %d events and nothing else", report, before)
	}
}
