package api_test

import (
	"fmt"
	"slices"
	"testing"

	"example.com/till/internal/shoptest"
)

const allBack, restocked = `{"restock": true}`, `"restock": true`

func returnsOf(order string) string { return "admin/orders/" + order + "/returns" }

func refunds(amount string) string { return fmt.Sprintf(`{"amount": %q}`, amount) }

func holds(quantity string) string { return fmt.Sprintf(`{"items": [{"quantity": %q}]}`, quantity) }

func completedOrder(c shoptest.Customer, sku, quantity string) (id string) {
	return c.Buy(sku, quantity).Is(201, completed).Text("id")
}

func TestLineReturnedUnitByUnitAddsUpToWhatWasPaid(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("0.335", "5"), shop.Customer("10")
	id := completedOrder(ada, sku, "3")
	shop.Admin.Put("admin/products/"+sku, `{"name": "Dearer", "price": 9}`).Is(200)
	for _, step := range [][2]string{{"0.33", "0.33"}, {"0.33", "0.66"}, {"0.35", "1.01"}} {
		shop.Admin.Post(returnsOf(id), shoptest.Order(sku, "1", restocked)).Is(201, refunds(step[0]))
		ada.Until("orders/"+id, fmt.Sprintf(`{"status": "completed", "returned": %q}`, step[1]))
	}
	shop.Admin.Post(returnsOf(id), allBack).Refused(422, "over_return")
	ada.Get("orders/"+id).Is(200, `{"total": "1.01", "lines": [{"quantity": "3", "returned_quantity": "3"}]}`)
	ada.Get("me/wallet").Is(200, balance("10.00"))
	ada.Get("me/holdings").Is(200, `{"items": []}`)
	equal(t, "ledger", ada.Get("me/ledger").Each("kind"), []string{"deposit", "purchase", "return", "return", "return"})
	shop.Public.Until(stockOf(sku), stock("5", "0", "5"))
}

func TestOneOfTwoRacingReturnsOfSixOfTenSucceeds(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "20"), shop.Customer("20")
	completedOrder(ada, sku, "10") // so that the holding is not what refuses
	id := completedOrder(ada, sku, "10")
	replies := shoptest.Race(2, func(int) shoptest.Reply { return shop.Admin.Post(returnsOf(id), shoptest.Order(sku, "6", restocked)) })
	equal(t, "outcomes", outcomes(replies), map[string]int{"201": 1, "422 over_return": 1})
	ada.Get("me/wallet").Is(200, balance("6.00"))
}

func TestReturnFreesTheAllowanceAndRestocksOnlyTrackedGoodsIfAsked(t *testing.T) {
	shop := shoptest.Shared(t)
	ticket, song, ada := shop.Product("1", "5", `"max_per_customer": 2`), shop.Product("1", "5", `"track_stock": false`), shop.Customer("20")
	shop.Admin.Post(returnsOf(completedOrder(ada, song, "2")), allBack).Is(201)
	id := completedOrder(ada, ticket, "2")
	ada.Buy(ticket, "1").Is(201, failed("purchase_limit"))
	shop.Admin.Post(returnsOf(id), shoptest.Order(ticket, "1", `"restock": false`)).Is(201)
	shop.UntilEvent("inventory", "reservation-"+id, "StockReturned")
	shop.Public.Get(stockOf(song)).Is(200, stock("5", "0", "5"))
	shop.Public.Get(stockOf(ticket)).Is(200, stock("3", "0", "3"))
	ada.Buy(ticket, "2").Is(201, failed("purchase_limit"))
	ada.Buy(ticket, "1").Is(201, completed)
}

func TestReturnIsRefusedWholeUnlessItsGoodsCanGoBack(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, mug, ada := shop.Product("1", "5"), shop.Product("2", "5", shoptest.Manual), shop.Customer("10")
	id, parcel := completedOrder(ada, sku, "2"), shop.Pending(ada, mug, "1")
	ada.Post("me/holdings/"+sku+"/consume", `{"quantity": 1}`).Is(201)
	shop.Admin.Post(returnsOf(id), allBack).Refused(422, "over_holding", "lines")
	shop.Admin.Post(returnsOf(id), shoptest.Order(mug, "1", restocked)).Refused(422, "over_return", "lines[0].sku")
	shop.Admin.Post(returnsOf(id), shoptest.Order(sku, "0", restocked)).Refused(422, "invalid_quantity", "lines[0].quantity")
	shop.Admin.Post(returnsOf(id), `{"lines": [], "restock": true}`).Refused(422, "invalid_request", "lines")
	shop.Admin.Post(returnsOf(id), `{}`).Refused(422, "invalid_request", "restock")
	shop.Admin.Post(returnsOf(parcel), allBack).Refused(409, "not_completed")
	shop.Admin.Post(returnsOf(ada.Buy(sku, "9").Text("id")), allBack).Refused(409, "not_completed")
	shop.Admin.Post(returnsOf(noOrder), allBack).Refused(404, "not_found")
	ada.Get("me/wallet").Is(200, balance("6.00"))
	ada.Get("me/holdings").Is(200, holds("1"))
}

func TestRepeatedReturnIsReplayedAndADifferentOneConflicts(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "9"), shop.Customer("9")
	id, other := completedOrder(ada, sku, "4"), completedOrder(ada, sku, "4")
	part, rest := shop.Admin.Once("part"), shop.Admin.Once("rest")
	first := part.Post(returnsOf(id), shoptest.Order(sku, "1", restocked, `"reason": "torn"`)).Is(201)
	replies := shoptest.Race(8, func(int) shoptest.Reply { return rest.Post(returnsOf(id), allBack) })
	equal(t, "outcomes", outcomes(replies), map[string]int{"201": 1, "200": 7})
	rest.Post(returnsOf(id), allBack).Is(200, refunds("3.00"))
	part.Post(returnsOf(id), shoptest.Order(sku, "1.0", restocked, `"reason": "torn"`)).Is(200, first.Body)
	for _, different := range []shoptest.Reply{
		part.Post(returnsOf(id), shoptest.Order(sku, "2", restocked, `"reason": "torn"`)),
		part.Post(returnsOf(id), shoptest.Order(sku, "1", restocked)),
		rest.Post(returnsOf(id), shoptest.Order(sku, "3", restocked)),
		rest.Post(returnsOf(id), `{"restock": false}`),
		rest.Post(returnsOf(other), allBack),
	} {
		different.Refused(409, "idempotency_conflict")
	}
	ada.Get("me/wallet").Is(200, balance("5.00"))
	equal(t, "events with the reason", shop.SQL("wallet", `SELECT type FROM events WHERE data::text LIKE '%torn%'`), nil)
}

func TestReturnSurvivesLateAndRepeatedDeliveries(t *testing.T) {
	t.Parallel()
	shop := shoptest.Start(t)
	sku, ada := shop.Product("2", "10", shoptest.Manual), shop.Customer("100")
	id := shop.Pending(ada, sku, "4")
	capture, commit, bill := shop.Hold("orders-to-wallet"), shop.Hold("orders-to-inventory"), shop.Hold("orders-to-invoicing")
	dispatch(shop, id).Is(200)
	ada.Until("orders/"+id, completed)
	shop.Admin.Post(returnsOf(id), allBack).Refused(503, "unavailable")
	capture() // the relay takes a moment to notice, which the return waits for
	shop.Admin.Post(returnsOf(id), shoptest.Order(sku, "1", restocked)).Is(201)
	shop.Admin.Post(returnsOf(id), shoptest.Order(sku, "2", restocked)).Is(201)

	shop.Public.Until(stockOf(sku), stock("9", "0", "9"))
	shop.Drain("wallet-to-invoicing")
	shop.Admin.Get("admin/invoices").Is(200, `{"items": []}`)
	shop.Admin.Get("admin/audit").Is(200, `{"ok": true}`)
	commit()
	bill()
	shop.Admin.Until("admin/invoices", `{"items": [{"kind": "invoice", "number": 1, "total": "8.00"},
		{"kind": "credit_note", "number": 1, "invoice_number": 1, "total": "-2.00"},
		{"kind": "credit_note", "number": 2, "lines": [{"name": "Widget", "quantity": "-2", "unit_price": "2.00", "total": "-4.00"}]}]}`)
	gold := shop.Product("1", "5", `"buyback_price": 1`)
	completedOrder(ada, gold, "2")
	ada.Post("desk/sell", sale(gold, "1")).Is(201)
	settledAudit := shop.Admin.Until("admin/audit", `{"ok": true, "pending": 0}`)

	timeline := shop.Admin.Get("admin/orders/" + id + "/timeline").Each("type")
	for _, event := range []string{"GoodsReturned", "WalletCredited", "OrderReturned", "StockReturned", "StockFreed", "CreditNoteIssued"} {
		equal(t, event+" in the timeline", len(slices.DeleteFunc(slices.Clone(timeline), func(e string) bool { return e != event })), 2)
	}

	shop.Stop()
	relays := []string{"wallet-to-orders", "wallet-to-inventory", "wallet-to-invoicing", "orders-to-inventory", "orders-to-invoicing"}
	for _, relay := range relays {
		shop.Redeliver(relay)
	}
	again := shop.Replica()
	for _, relay := range relays {
		shop.Drain(relay)
	}
	again.Admin.Get("admin/audit").Is(200, settledAudit.Body) // which counts the events
}
