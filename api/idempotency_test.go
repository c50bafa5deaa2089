package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"

	"example.com/till/internal/shoptest"
)

func TestRepeatIsReplayedAndADifferentRequestConflicts(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "100"), shop.Customer("100")
	ada.Buy(sku, "10").Is(201, completed)
	ada.Until("me/holdings", `{"items": [{"quantity": "10"}]}`)
	transfers := []string{`{"amount": 3, "reference": "r"}`, `{"amount": 2}`, `{"amount": 2, "reference": "r", "source": "bank"}`}
	const transfer, sameTransfer = `{"amount": 2, "reference": "r"}`, `{"reference": "r", "source": "external", "amount": "2.0"}`
	const details = `"reference": "r", "ship_to": {"a": 1, "b": "é"}`

	for _, c := range []struct {
		client            shoptest.Client
		path, first, same string
		different         []string
	}{
		{shop.Admin, "admin/customers/" + ada.ID + "/deposits", transfer, sameTransfer, transfers},
		{shop.Admin, "admin/customers/" + ada.ID + "/withdrawals", transfer, sameTransfer, transfers},
		{shop.Admin, "admin/products/" + sku + "/receipts", `{"quantity": 5}`, `{"quantity": "5.0"}`, []string{`{"quantity": 6}`}},
		{shop.Admin, "admin/products/" + sku + "/write-offs", `{"quantity": 1}`, `{"quantity": "1"}`, []string{`{"quantity": 2}`}},
		{ada.Client, "me/holdings/" + sku + "/consume", `{"quantity": 1}`, `{"quantity": 1e0}`, []string{`{"quantity": 2}`}},
		{
			ada.Waiting(), "orders", shoptest.Order(sku, "2", details),
			fmt.Sprintf(`{"ship_to": { "b": "\u00e9", "a": 1 }, "reference": "r", "lines": [{"sku": %q, "quantity": 1}, {"sku": %[1]q, "quantity": 1}]}`, sku),
			[]string{
				shoptest.Order(sku, "3", details), shoptest.Order("other", "2", details), shoptest.Order(sku, "2", details, `"max_total": 9`),
				shoptest.Order(sku, "2", `"reference": "r"`), shoptest.Order(sku, "2", `"ship_to": {"a": 1, "b": "é"}`),
			},
		},
	} {
		first := c.client.Once("key").Post(c.path, c.first).Is(201)
		repeat := c.client.Once(`"key"`).Post(c.path, c.same).Is(200, first.Body)
		equal(t, c.path, []string{first.Header.Get("Idempotent-Replayed"), repeat.Header.Get("Idempotent-Replayed")}, []string{"", "true"})
		for _, body := range c.different {
			c.client.Once("key").Post(c.path, body).Refused(409, "idempotency_conflict")
		}
	}
	equal(t, "ledger", ada.Get("me/ledger").Each("amount"), []string{"100.00", "-10.00", "2.00", "-2.00", "-2.00"})
	shop.Public.Until(stockOf(sku), stock("92", "0", "92"))
	ada.Until("me/holdings", `{"items": [{"quantity": "11"}]}`)
}

func TestKeyIsScopedToItsCustomerOrProduct(t *testing.T) {
	shop := shoptest.Shared(t)
	for range 2 {
		sku, ada := shop.Product("1", "0"), shop.Customer("0")
		shop.Admin.Once("key").Post("admin/products/"+sku+"/receipts", `{"quantity": 1}`).Is(201)
		shop.Admin.Once("key").Post("admin/customers/"+ada.ID+"/deposits", `{"amount": 1}`).Is(201)
		ada.Once("key").Buy(sku, "1").Is(201, completed)
	}
}

func TestRefusedRequestDoesNotUseUpItsKey(t *testing.T) {
	shop := shoptest.Shared(t)
	path := "admin/customers/" + shop.Customer("5").ID + "/withdrawals"
	shop.Admin.Once("key").Post(path, `{"amount": 6}`).Refused(422, "insufficient_funds", "amount")
	shop.Admin.Once("key").Post(path, `{"amount": 5}`).Is(201, balance("0.00"))
}

func TestUUIDKeyIsTheOrdersIDAndNobodyElses(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada, key := shop.Product("1", "10"), shop.Customer("10"), uuid.NewString()
	equal(t, "id", ada.Once(strings.ToUpper(key)).Place(sku, "1"), key)
	ada.Once(key).Buy(sku, "1").Is(200, completed)
	shop.Customer("10").Once(key).Buy(sku, "1").Refused(409, "idempotency_conflict")
}

func TestKeyHasOneTo255Characters(t *testing.T) {
	shop := shoptest.Shared(t)
	path := "admin/customers/" + shop.Customer("0").ID + "/deposits"
	for _, key := range []string{"", `""`, strings.Repeat("k", 256)} {
		shop.Admin.Once(key).Post(path, `{"amount": 1}`).Refused(422, "invalid_request", "Idempotency-Key")
	}
	shop.Admin.Once(strings.Repeat("é", 255)).Post(path, `{"amount": 1}`).Is(201, balance("1.00"))
}

func TestChangeInTheCatalogIsNoDifference(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "10"), shop.Customer("10")
	first := ada.Once("key").Buy(sku, "1", `"max_total": 1`).Is(201, completed)
	for _, terms := range []string{`{"name": "Dearer", "price": 2}`, `{"name": "Pack", "price": 1, "step": 6}`, `{"name": "Gone", "price": 1, "active": false}`} {
		shop.Admin.Put("admin/products/"+sku, terms).Is(200)
		ada.Once("key").Buy(sku, "1", `"max_total": 1`).Is(200, first.Body)
	}
}

func TestConflictDoesNotWaitForTheOtherOrder(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "1", shoptest.Manual), shop.Customer("1")
	ada.Once("key").Place(sku, "1", `"reference": "one"`)
	ada.Once("key").With("Prefer", "wait=60").Post("orders", shoptest.Order(sku, "1", `"reference": "two"`)).Refused(409, "idempotency_conflict")
}

func TestRepeatNeedsNoCatalogInventoryOrWallet(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("1", "10"), shop.Customer("10")
	first := ada.Once("key").Buy(sku, "1").Is(201, completed)
	shop.Down("catalog", "inventory", "wallet")
	ada.Once("key").Buy(sku, "1").Is(200, first.Body)
	ada.Once("key").Buy(sku, "2").Refused(409, "idempotency_conflict")
	ada.Once("new").Buy(sku, "1").Refused(503, "unavailable")
}

func TestRepeatIsNotRefusedWhileItsOrderCannotBeRead(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("1", "10"), shop.Customer("10")
	ada.Once("key").Buy(sku, "1").Is(201, completed)
	shop.Admin.Put("admin/products/"+sku, `{"name": "Gone", "price": 1, "active": false}`).Is(200)
	shop.Down("orders")
	ada.Once("key").Buy(sku, "1").Refused(503, "unavailable")
}
