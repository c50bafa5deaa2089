package api_test

import (
	"fmt"
	"testing"
	"time"

	"example.com/till/internal/app"
	"example.com/till/internal/shoptest"
)

func TestLinesOfOneSKUCountTogetherAgainstStock(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "5"), shop.Customer("100")
	id := ada.Waiting().Post("orders", fmt.Sprintf(`{"lines": [{"sku": %q, "quantity": 3}, {"sku": %[1]q, "quantity": 3}]}`, sku)).
		Is(201, failed("out_of_stock"), `{"lines": [{"quantity": "6"}]}`).Text("id")
	ada.Until("orders/"+id, settled("out_of_stock"))
	shop.Public.Get(stockOf(sku)).Is(200, stock("5", "0", "5"))
}

func TestAllLinesAreReservedOrNone(t *testing.T) {
	shop := shoptest.Shared(t)
	plenty, none, ada := shop.Product("1", "5"), shop.Product("1", "0"), shop.Customer("100")
	ada.Waiting().Post("orders", fmt.Sprintf(`{"lines": [{"sku": %q, "quantity": 1}, {"sku": %q, "quantity": 1}]}`, plenty, none)).
		Is(201, fmt.Sprintf(`{"failure": {"code": "out_of_stock", "sku": %q}}`, none))
	equal(t, "stock's stream", shop.Events("inventory", "stock-"+plenty), []string{"StockReceived"})
}

func TestOrderWithNothingToGiveBackSettles(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("10", "2"), shop.Customer("5")
	for quantity, code := range map[string]string{"3": "out_of_stock", "1": "insufficient_funds"} {
		ada.Until("orders/"+ada.Place(sku, quantity), settled(code))
	}
	equal(t, "ledger", ada.Get("me/ledger").Each("kind"), []string{"deposit"})
	shop.Public.Get(stockOf(sku)).Is(200, stock("2", "0", "2"))
}

func TestRedeliveryOfEverythingChangesNothing(t *testing.T) {
	shop := shoptest.Start(t)
	sku, parcel, ada := shop.Product("10", "5"), shop.Product("10", "5", shoptest.Manual), shop.Customer("100")
	bought := ada.Buy(sku, "1").Is(201, completed).Text("id")
	cancelled := shop.Pending(ada, parcel, "1")
	ada.Post("orders/"+cancelled+"/cancel", "").Is(202)
	ada.Until("orders/"+cancelled, settled("cancelled"))
	shop.Drain("orders-to-invoicing")
	heads := func() (all []string) {
		for _, log := range logs {
			all = append(all, shop.SQL(log, `SELECT count(*) FROM events`)...)
		}
		return all
	}
	before := heads()

	shop.Stop()
	relays := []string{
		"inventory-to-orders", "wallet-to-orders", "shipping-to-orders",
		"orders-to-inventory", "orders-to-wallet", "orders-to-shipping", "orders-to-invoicing",
	}
	for _, relay := range relays {
		shop.Redeliver(relay)
	}
	shop.Replica()
	for _, relay := range relays {
		shop.Drain(relay)
	}
	equal(t, "events in each log", heads(), before)
	equal(t, "payment is requested once", shop.Events("orders", "order-"+bought),
		[]string{"OrderSubmitted", "PaymentRequested", "ShipmentRequested", "OrderCompleted"})
}

func TestChargeThatLandsAfterTheDeadlineIsRefunded(t *testing.T) {
	shop := shoptest.Start(t, func(c *app.Config) { c.TimeoutStockReserved = 100 * time.Millisecond })
	sku, ada := shop.Product("10", "5"), shop.Customer("100")
	release := shop.Hold("orders-to-wallet")
	id := ada.Buy(sku, "1").Is(201, failed("timed_out"), `{"settled": false}`).Text("id")
	release()
	ada.Until("orders/"+id, settled("timed_out"))
	equal(t, "ledger", ada.Get("me/ledger").Each("amount"), []string{"100.00", "-10.00", "10.00"})
	shop.Public.Get(stockOf(sku)).Is(200, stock("5", "0", "5"))
	ada.Get("orders/"+id+"/invoice").Refused(404, "not_found")
}

func TestReservationThatLandsAfterTheDeadlineIsReleased(t *testing.T) {
	shop := shoptest.Start(t, func(c *app.Config) { c.TimeoutSubmitted = 100 * time.Millisecond })
	sku, ada := shop.Product("10", "5"), shop.Customer("100")
	release := shop.Hold("orders-to-inventory")
	id := ada.Buy(sku, "1").Is(201, failed("timed_out")).Text("id")
	release()
	ada.Until("orders/"+id, settled("timed_out"))
	shop.Public.Get(stockOf(sku)).Is(200, stock("5", "0", "5"))
	equal(t, "ledger", ada.Get("me/ledger").Each("kind"), []string{"deposit"})
}

// A relay keeps the order of events, so the request is first skipped and then redelivered.
func TestRequestThatItsUndoingOvertookTakesNothing(t *testing.T) {
	for _, c := range []struct {
		service, stream, request string
		want                     []string
	}{
		{"inventory", "reservation-", "OrderSubmitted", []string{"StockReleased", "StockReservationFailed"}},
		{"wallet", "payment-", "PaymentRequested", []string{"PaymentVoided", "PaymentFailed"}},
	} {
		t.Run(c.service, func(t *testing.T) {
			shop, relay := shoptest.Start(t), "orders-to-"+c.service
			sku, ada := shop.Product("10", "5"), shop.Customer("100")
			release := shop.Hold(relay)
			id := ada.Place(sku, "1")
			shop.UntilEvent("orders", "order-"+id, c.request)
			ada.Post("orders/"+id+"/cancel", "").Is(202, failed("cancelled"))
			const request = ` FROM events WHERE type = $1`
			shop.SQL(c.service, `UPDATE checkpoints SET position = $1, hash = $2, revision = revision + 1 WHERE name = $3`,
				shop.SQL("orders", `SELECT position`+request, c.request)[0], shop.SQL("orders", `SELECT hash`+request, c.request)[0], relay)
			release()
			ada.Until("orders/"+id, settled("cancelled"))

			shop.Redeliver(relay)
			ada.Buy(sku, "2").Is(201, completed)
			equal(t, "events", shop.Events(c.service, c.stream+id), c.want)
			ada.Get("me/wallet").Is(200, balance("80.00"))
			shop.Public.Until(stockOf(sku), stock("3", "0", "3"))
		})
	}
}

func TestRefusedPaymentStaysRefusedAfterADeposit(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("10", "5"), shop.Customer("0")
	release := shop.Hold("wallet-to-orders") // so that the refusal alone stands in the way, and no void
	id := ada.Place(sku, "1")
	shop.UntilEvent("wallet", "payment-"+id, "PaymentFailed")
	shop.Admin.Post("admin/customers/"+ada.ID+"/deposits", `{"amount": 100}`).Is(201)

	shop.Redeliver("orders-to-wallet")
	shop.UntilEvent("wallet", "payment-"+ada.Place(sku, "2"), "PaymentProcessed")
	equal(t, "payment", shop.Events("wallet", "payment-"+id), []string{"PaymentFailed"})
	release()
	ada.Until("orders/"+id, settled("insufficient_funds"))
	ada.Get("me/wallet").Is(200, balance("80.00"))
}

func TestUnansweredShipmentTimesOutAndCannotLeave(t *testing.T) {
	shop := shoptest.Start(t, manualTimeout(100*time.Millisecond))
	sku, ada := shop.Product("10", "5", shoptest.Manual), shop.Customer("100")
	id := ada.Place(sku, "1")
	ada.Until("orders/"+id, settled("timed_out"))
	ada.Get("me/wallet").Is(200, balance("100.00"))
	dispatch(shop, id).Refused(409, "already_decided")
}

func TestOrderIsNotRefundedOnATimerWhileShippingIsSilent(t *testing.T) {
	shop := shoptest.Start(t, func(c *app.Config) { c.TimeoutShipping = 100 * time.Millisecond })
	sku, ada := shop.Product("10", "5"), shop.Customer("100")
	release := shop.Hold("shipping-to-orders")
	id := ada.Place(sku, "1")
	ada.Until("orders/"+id, `{"status": "cancelling"}`)
	release()
	ada.Waiting().Get("orders/"+id).Is(200, completed)
	equal(t, "ledger", ada.Get("me/ledger").Each("kind"), []string{"deposit", "purchase"})
}

func TestAnswerThatWaitedThroughAStopBeatsTheDeadline(t *testing.T) {
	shop := shoptest.Start(t, func(c *app.Config) { c.TimeoutSubmitted = 2 * time.Second })
	sku, ada := shop.Product("10", "5"), shop.Customer("100")
	release := shop.Hold("inventory-to-orders")
	id := ada.Place(sku, "1")
	shop.UntilEvent("inventory", "reservation-"+id, "StockReserved")
	shop.Stop()
	if len(shop.Events("orders", "order-"+id)) > 1 {
		t.Skip("the deadline came before the shop had stopped")
	}
	release()
	shoptest.Eventually(t, func() error {
		if len(shop.SQL("orders", `SELECT stream FROM events WHERE (data ->> 'deadline')::timestamptz < now()`)) == 0 {
			return fmt.Errorf("order %s is not overdue", id)
		}
		return nil
	})
	ada.On(shop.Replica()).Waiting().Get("orders/"+id).Is(200, completed)
}

func TestShipmentThatFailsWhileCancellingSettles(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("10", "5", shoptest.Manual), shop.Customer("100")
	id := shop.Pending(ada, sku, "1")
	shop.Hold("orders-to-shipping")
	ada.Post("orders/"+id+"/cancel", "").Is(202, `{"status": "cancelling"}`)
	shop.Admin.Post("admin/shipments/"+id+"/fail", "").Is(200)
	ada.Until("orders/"+id, settled("shipment_failed"))
	ada.Get("me/wallet").Is(200, balance("100.00"))
}

func TestForcedFailureStopsAPendingShipment(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("10", "5", shoptest.Manual), shop.Customer("100")
	id := shop.Pending(ada, sku, "1")
	shop.Admin.Post("admin/orders/"+id+"/fail", `{"reason": "fraud"}`).Is(200, `{"failure": {"code": "forced", "reason": "fraud"}}`)
	dispatch(shop, id).Refused(409, "already_decided")
	ada.Until("orders/"+id, settled("forced"))
	ada.Get("me/wallet").Is(200, balance("100.00"))
}

func TestDispatchThatBeatsAForcedFailureIsRecorded(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("10", "5", shoptest.Manual), shop.Customer("100")
	id := shop.Pending(ada, sku, "1")
	release := shop.Hold("shipping-to-orders")
	dispatch(shop, id).Is(200)
	shop.Admin.Post("admin/orders/"+id+"/fail", `{"reason": "fraud"}`).Is(200, failed("forced"))
	release()
	shop.UntilEvent("orders", "order-"+id, "DispatchedAfterFailure")
	ada.Until("orders/"+id, settled("forced"))
	ada.Get("orders/"+id+"/invoice").Refused(404, "not_found")
}

func TestCompletedOrderCannotBeUndone(t *testing.T) {
	shop := shoptest.Shared(t)
	ada := shop.Customer("10")
	id := ada.Buy(shop.Product("10", "1"), "1").Is(201, completed).Text("id")
	ada.Post("orders/"+id+"/cancel", "").Refused(409, "already_completed")
	shop.Admin.Post("admin/orders/"+id+"/fail", `{"reason": "late"}`).Refused(409, "already_completed")
	shop.Admin.Post("admin/shipments/"+id+"/fail", "").Refused(409, "already_decided")
	ada.Get("orders/"+id).Is(200, completed)
}

func TestBooksBalanceWhateverBecameOfTheOrders(t *testing.T) {
	shop := shoptest.Start(t)
	sku, parcel, ada := shop.Product("0.333", "10"), shop.Product("7", "10", shoptest.Manual), shop.Customer("100")
	shop.Admin.Post("admin/customers/"+ada.ID+"/withdrawals", `{"amount": "5", "source": "bank"}`).Is(201)
	ada.Buy(sku, "3").Is(201, completed)
	ada.Buy(sku, "30").Is(201, failed("out_of_stock"))
	shop.Pending(ada, parcel, "1")
	refunded := shop.Pending(ada, parcel, "2")
	ada.Post("orders/"+refunded+"/cancel", "").Is(202)
	ada.Until("orders/"+refunded, settled("cancelled"))

	ada.Get("me/wallet").Is(200, balance("87.00")) // which brings the table up to date
	equal(t, "balances", shop.SQL("wallet", `SELECT account || ' ' || balance FROM ledger_balances ORDER BY account`),
		[]string{"customer:" + ada.ID + " 87.00", "escrow 7.00", "funding:bank 5.00", "funding:external -100.00", "revenue 1.00"})
	equal(t, "sum", shop.SQL("wallet", `SELECT sum(balance) FROM ledger_balances`), []string{"0.00"})
}
