package api_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

func TestCompletedOrderMovesStockMoneyAndGoods(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("80", "10", `"step": "0.5"`), shop.Customer("250")
	lines := fmt.Sprintf(`{"customer_id": %q, "total": "200.00",
		"lines": [{"sku": %q, "name": "Widget", "quantity": "2.5", "unit_price": "80.00", "total": "200.00"}]}`, ada.ID, sku)
	order := ada.Buy(sku, "2.5").Is(201, completed, lines)
	id := order.Text("id")
	equal(t, "Location", order.Header.Get("Location"), "/api/v1/orders/"+id)

	invoice := ada.Get("orders/"+id+"/invoice").Is(200, lines, fmt.Sprintf(`{"order_id": %q, "currency": "CREDIT"}`, id))
	ada.Get("shipments/track/"+order.Text("tracking_number")).Is(200, fmt.Sprintf(`{"order_id": %q, "status": "dispatched"}`, id))
	ada.Get("me/wallet").Is(200, `{"balance": "50.00", "currency": "CREDIT"}`)
	ledger := ada.Get("me/ledger").Is(200, fmt.Sprintf(`{"next": null, "items": [
		{"kind": "deposit", "amount": "250.00", "balance": "250.00", "order_id": null, "reference": null},
		{"kind": "purchase", "amount": "-200.00", "balance": "50.00", "order_id": %q}]}`, id))
	ada.Until("me/holdings", fmt.Sprintf(`{"items": [{"sku": %q, "quantity": "2.5", "average_cost": "80.00"}]}`, sku))
	shop.Public.Until(stockOf(sku), stock("7.5", "0", "7.5"))
	for _, at := range []string{order.Text("placed_at"), invoice.Text("issued_at"), ledger.Text("items.0.at")} {
		if !strings.HasSuffix(at, "Z") {
			t.Errorf("%q is not a time in UTC", at)
		}
	}
}

func TestWarehouseSeesWhatToPackAndWhereToSendIt(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("10", "5", shoptest.Manual), shop.Customer("100")
	ada.Buy(shop.Product("1", "1"), "1").Is(201, completed)
	id := shop.Pending(ada, sku, "2", `"reference": "gift"`, `"ship_to": {"city": "Oslo", "zip": 12345678901234567890}`)
	shop.Admin.Get("admin/shipments?status=pending").Is(200, fmt.Sprintf(`{"items": [{"order_id": %q, "customer_id": %q,
		"lines": [{"sku": %q, "quantity": "2"}], "ship_to": {"city": "Oslo", "zip": 12345678901234567890}, "reference": "gift"}]}`, id, ada.ID, sku))
	shop.Public.Get(stockOf(sku)).Is(200, stock("5", "2", "3"))

	tracked := fmt.Sprintf(`{"order_id": %q, "status": "dispatched", "tracking_number": "JD 1/2"}`, id)
	shop.Admin.Post("admin/shipments/"+id+"/dispatch", `{"tracking_number": "JD 1/2"}`).Is(200, tracked)
	shop.Admin.Post("admin/shipments/"+id+"/dispatch", `{"tracking_number": "other"}`).Refused(409, "already_decided")
	ada.Waiting().Get("orders/"+id).Is(200, completed, `{"tracking_number": "JD 1/2"}`)
	ada.Get("shipments/track/JD%201%2F2").Is(200, tracked)
	shop.Admin.Get("admin/shipments?status=pending").Is(200, `{"items": []}`)
	shop.Drain("orders-to-wallet")
	ada.Get("me/holdings").Is(200, `{"items": [{"quantity": "1"}]}`)
	dispatch(shop, noOrder).Refused(404, "not_found")
}

func TestPreferWaitHoldsTheAnswerUntilTheOrderEnds(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "5", shoptest.Manual), shop.Customer("100")
	placed := ada.With("Prefer", "wait=soon").Post("orders", shoptest.Order(sku, "1")).Is(202, `{"status": "submitted", "settled": false}`)
	equal(t, "Location", placed.Header.Get("Location"), "/api/v1/orders/"+placed.Text("id"))

	id := ada.Once("k").With("Prefer", "respond-async, wait=1").Post("orders", shoptest.Order(sku, "1")).Is(202).Text("id")
	shop.UntilEvent("shipping", "shipment-"+id, "ShipmentQueued")
	for _, r := range shoptest.Race(3, func(i int) shoptest.Reply {
		switch i {
		case 0:
			return ada.Once("k").Buy(sku, "1")
		case 1:
			return ada.With("Prefer", "wait=99999999999").Get("orders/" + id)
		}
		ada.With("Prefer", "wait=1").Get("orders/" + id)
		return dispatch(shop, id)
	})[:2] {
		r.Is(200, completed)
	}
}

func TestOrderAboveTheLimitFailsAndHoldsNothing(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("0.01", "20000000"), shop.Customer("200000")
	ada.Until("orders/"+ada.Place(sku, "5000001"), settled("limit_exceeded"))
	shop.Public.Get(stockOf(sku)).Is(200, stock("20000000", "0", "20000000"))
	ada.Buy(sku, "5000000").Is(201, completed, `{"total": "50000.00"}`)
	ada.Get("me/wallet").Is(200, balance("150000.00"))
}

func TestQuantitiesKeepToTheStepAndLinesRoundUp(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("0.0101", "1", `"step": "0.25"`), shop.Customer("1")
	ada.Buy(sku, "0.3").Refused(422, "invalid_quantity", "lines[0].quantity")
	ada.Buy(sku, "0.2500").Is(201, completed, `{"lines": [{"quantity": "0.25", "unit_price": "0.0101", "total": "0.01"}]}`)
	shop.Public.Until(stockOf(sku), stock("0.75", "0", "0.75"))
}

func TestFreeProductNeedsNoCredit(t *testing.T) {
	shop := shoptest.Shared(t)
	shop.Customer("0").Buy(shop.Product("0", "1"), "1").Is(201, completed, `{"total": "0.00"}`)
}

func TestUntrackedProductNeverRunsOut(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "0", `"track_stock": false`), shop.Customer("1000")
	ada.Buy(sku, "1000").Is(201, completed)
	ada.Until("orders/"+ada.Place(sku, "1"), settled("insufficient_funds"))
	shop.Public.Get(stockOf(sku)).Is(200, stock("0", "0", "0"))
}

func TestFailedOrderGivesItsAllowanceBack(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("10", "10", `"max_per_customer": 2`), shop.Customer("0")
	ada.Until("orders/"+ada.Place(sku, "2"), settled("insufficient_funds"))
	shop.Admin.Post("admin/customers/"+ada.ID+"/deposits", `{"amount": 100}`).Is(201)
	ada.Buy(sku, "2").Is(201, completed)
	ada.Buy(sku, "1").Is(201, failed("purchase_limit"))
}

func TestPricesComeFromTheCatalogUnlessAnAdminSetsThem(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("10", "10"), shop.Customer("100")
	ada.Buy(sku, "1", `"max_total": "9.99"`).Refused(422, "price_changed", "max_total")
	ada.Buy(sku, "1", `"max_total": 10`).Is(201, completed)

	priced := fmt.Sprintf(`{"lines": [{"sku": %q, "quantity": 1, "unit_price": "2.5"}]}`, sku)
	ada.Post("orders", priced).Refused(403, "forbidden", "lines[0].unit_price")
	shop.Admin.As(ada.ID).Waiting().Post("orders", priced).Is(201, completed, `{"lines": [{"unit_price": "2.50", "list_price": "10.00"}]}`)
	ada.Get("me/wallet").Is(200, balance("87.50"))
}

func TestOrderTakesTwoThousandLinesAndNoMore(t *testing.T) {
	shop := shoptest.Start(t)
	ada, lines := shop.Customer("2000"), make([]string, 2000)
	for _, r := range shoptest.Race(20, func(worker int) (last shoptest.Reply) {
		for i := worker; i < len(lines); i += 20 {
			lines[i] = fmt.Sprintf(`{"sku": "L%d", "quantity": 1}`, i)
			last = shop.Admin.Put(fmt.Sprint("admin/products/L", i), `{"name": "Line", "price": 1, "track_stock": false}`)
		}
		return last
	}) {
		r.Is(201)
	}
	all := strings.Join(lines, ",")
	ada.Post("orders", `{"lines": [`+all+`,`+lines[0]+`]}`).Refused(422, "invalid_request", "lines")
	id := ada.Waiting().Post("orders", `{"lines": [`+all+`]}`).Is(201, completed, `{"total": "2000.00"}`).Text("id")
	equal(t, "last line", ada.Until("orders/"+id+"/invoice", `{"number": 1}`).Text("lines.1999.sku"), "L1999")
	shop.Drain("orders-to-wallet")
	equal(t, "holdings", len(pages(t, ada.Client, "me/holdings?limit=1000", "sku")), 2000)
}
