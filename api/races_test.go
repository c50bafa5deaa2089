package api_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
)

func TestOneUnitGoesToOneOfFiftyBuyers(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, buyers := shop.Product("10", "1"), make([]shoptest.Customer, 50)
	for i := range buyers {
		buyers[i] = shop.Customer("10")
	}
	replies := shoptest.Race(len(buyers), func(i int) shoptest.Reply { return buyers[i].Buy(sku, "1") })
	equal(t, "outcomes", outcomes(replies), map[string]int{"201": 1, "201 out_of_stock": 49})
	for i, r := range replies {
		buyers[i].Until("orders/"+r.Text("id"), `{"settled": true}`)
		want := []string{"deposit"}
		if r.Text("status") == "completed" {
			want = append(want, "purchase")
		}
		equal(t, "ledger", buyers[i].Get("me/ledger").Each("kind"), want)
	}
	shop.Public.Until(stockOf(sku), stock("0", "0", "0"))
}

func TestOrdersInOppositeLineOrderDoNotDeadlock(t *testing.T) {
	shop := shoptest.Start(t)
	skus, ada := []string{shop.Product("1", "60"), shop.Product("1", "60")}, shop.Customer("120")
	clients := []shoptest.Client{ada.Client, ada.On(shop.Replica())}
	replies := shoptest.Race(60, func(i int) shoptest.Reply {
		return clients[i/30].Waiting().Post("orders",
			fmt.Sprintf(`{"lines": [{"sku": %q, "quantity": 1}, {"sku": %q, "quantity": 1}]}`, skus[i%2], skus[1-i%2]))
	})
	equal(t, "outcomes", outcomes(replies), map[string]int{"201": 60})
	ada.Get("me/wallet").Is(200, balance("0.00"))
	for _, sku := range skus {
		shop.Public.Until(stockOf(sku), stock("0", "0", "0"))
	}
}

func TestRacingOrdersNeverOverdrawAWallet(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1000", "6"), shop.Customer("5000")
	replies := shoptest.Race(6, func(int) shoptest.Reply { return ada.Buy(sku, "1") })
	equal(t, "outcomes", outcomes(replies), map[string]int{"201": 5, "201 insufficient_funds": 1})
	ada.Get("me/wallet").Is(200, balance("0.00"))
	shop.Public.Until(stockOf(sku), stock("1", "0", "1"))
}

func TestRequestsThatShareAKeyMakeOneOrder(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("10", "30"), shop.Customer("300")
	clients := []shoptest.Client{ada.Client, ada.On(shop.Replica())}
	replies := shoptest.Race(30, func(i int) shoptest.Reply { return clients[i%2].Once("basket").Buy(sku, "1", `"reference": "gift"`) })
	equal(t, "outcomes", outcomes(replies), map[string]int{"201": 1, "200": 29})
	for _, r := range replies {
		r.Is(r.Status, completed, fmt.Sprintf(`{"id": %q, "reference": "gift"}`, replies[0].Text("id")))
	}
	ada.Get("orders").Is(200, `{"items": [{}]}`)
	ada.Get("me/wallet").Is(200, balance("290.00"))
}

func TestShipmentThatFailsTwiceAtOnceIsRefundedOnce(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("10", "5", shoptest.Manual), shop.Customer("100")
	id := shop.Pending(ada, sku, "2")
	for _, r := range shoptest.Race(2, func(int) shoptest.Reply { return shop.Admin.Post("admin/shipments/"+id+"/fail", `{"reason": "lost"}`) }) {
		r.Is(200, `{"status": "failed"}`)
	}
	ada.Until("orders/"+id, settled("shipment_failed"))
	equal(t, "ledger", ada.Get("me/ledger").Each("amount"), []string{"100.00", "-20.00", "20.00"})
	shop.Public.Get(stockOf(sku)).Is(200, stock("5", "0", "5"))
}

func TestDispatchTwiceThenFailureCreditsHoldingsOnce(t *testing.T) {
	shop := shoptest.Shared(t)
	parcel, potion, ada := shop.Product("10", "5", shoptest.Manual), shop.Product("1", "5"), shop.Customer("100")
	id := ada.Post("orders", fmt.Sprintf(`{"lines": [{"sku": %q, "quantity": 1}, {"sku": %q, "quantity": 3}]}`, parcel, potion)).Is(202).Text("id")
	shop.UntilEvent("shipping", "shipment-"+id, "ShipmentQueued")
	equal(t, "dispatches", outcomes(shoptest.Race(2, func(int) shoptest.Reply { return dispatch(shop, id) })), map[string]int{"200": 2})
	shop.Admin.Post("admin/shipments/"+id+"/fail", `{"reason": "lost"}`).Refused(409, "already_decided")

	ada.Waiting().Get("orders/"+id).Is(200, completed)
	ada.Until("me/holdings", fmt.Sprintf(`{"items": [{"sku": %q, "quantity": "3"}]}`, potion))
	equal(t, "shipment", shop.Events("shipping", "shipment-"+id), []string{"ShipmentQueued", "ShipmentDispatched"})
	equal(t, "payment", shop.Events("wallet", "payment-"+id), []string{"PaymentProcessed", "PaymentCaptured"})
}

func TestOrderIsShippedAndPaidOrNeither(t *testing.T) {
	const orders, timeout = 30, time.Second
	shop := shoptest.Start(t, manualTimeout(timeout))
	sku, ada := shop.Product("1", strconv.Itoa(orders), shoptest.Manual), shop.Customer(strconv.Itoa(orders))
	ids := make([]string, orders)
	for i := range ids {
		ids[i] = ada.Place(sku, "1")
	}
	shop.UntilEvent("shipping", "shipment-"+ids[orders-1], "ShipmentQueued")

	// Each order's dispatch and cancel leave together, at moments spread around the deadline.
	dispatches := shoptest.Race(orders, func(i int) shoptest.Reply {
		ada.With("Prefer", "wait="+strconv.Itoa(i%3)).Get("orders/" + ids[i])
		return shoptest.Race(2, func(j int) shoptest.Reply {
			if j == 0 {
				return dispatch(shop, ids[i])
			}
			return ada.Post("orders/"+ids[i]+"/cancel", "")
		})[0]
	})
	left := orders
	for i, r := range dispatches {
		order := ada.Until("orders/"+ids[i], `{"settled": true}`)
		if r.Status == 200 {
			order.Is(200, completed)
			left--
		} else {
			r.Refused(409, "already_decided")
			order.Is(200, `{"status": "failed", "tracking_number": null}`)
		}
	}
	ada.Get("me/wallet").Is(200, balance(fmt.Sprintf("%d.00", left)))
	shop.Public.Until(stockOf(sku), stock(strconv.Itoa(left), "0", strconv.Itoa(left)))
}

func TestInvoiceNumbersAreGaplessAcrossReplicas(t *testing.T) {
	const orders = 200
	shop := shoptest.Start(t)
	sku, ada := shop.Product("1", "200"), shop.Customer("200")
	clients := []shoptest.Client{ada.Client, ada.On(shop.Replica())}
	replies := shoptest.Race(orders, func(i int) shoptest.Reply { return clients[i%2].Buy(sku, "1") })
	var numbers, placed []string
	for i, r := range replies {
		numbers, placed = append(numbers, strconv.Itoa(i+1)), append(placed, r.Is(201, completed).Text("id"))
	}
	shop.Drain("orders-to-invoicing")
	invoices := shop.Admin.Get("admin/invoices?limit=1000").Is(200)
	equal(t, "numbers", invoices.Each("number"), numbers)
	equal(t, "orders", slices.Sorted(slices.Values(invoices.Each("order_id"))), slices.Sorted(slices.Values(placed)))
}

func TestRacingConsumptionsNeverOverdrawAHolding(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "3"), shop.Customer("3")
	ada.Buy(sku, "3").Is(201, completed)
	ada.Until("me/holdings", `{"items": [{"quantity": "3"}]}`)
	replies := shoptest.Race(2, func(int) shoptest.Reply { return ada.Post("me/holdings/"+sku+"/consume", `{"quantity": 2}`) })
	equal(t, "outcomes", outcomes(replies), map[string]int{"201": 1, "422 over_holding": 1})
	ada.Get("me/holdings").Is(200, `{"items": [{"quantity": "1"}]}`)
}

func TestRacingOrdersKeepToTheLimitPerCustomer(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "100", `"max_per_customer": 2`), shop.Customer("100")
	replies := shoptest.Race(10, func(int) shoptest.Reply { return ada.Buy(sku, "1") })
	equal(t, "outcomes", outcomes(replies), map[string]int{"201": 2, "201 purchase_limit": 8})
	shop.Customer("2").Buy(sku, "2").Is(201, completed)
}
