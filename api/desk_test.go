package api_test

import (
	"fmt"
	"testing"

	"example.com/till/internal/shoptest"
)

func sale(sku, quantity string) string {
	return fmt.Sprintf(`{"sku": %q, "quantity": %q}`, sku, quantity)
}

func TestSaleRoundsDownRestocksAndKeepsTheAverageCost(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("2", "10", `"step": "0.5"`, `"buyback_price": "1.339"`), shop.Customer("10")
	completedOrder(ada, sku, "3")
	shop.Admin.As(ada.ID).Waiting().Post("orders", fmt.Sprintf(`{"lines": [{"sku": %q, "quantity": 1, "unit_price": 1}]}`, sku)).Is(201, completed)
	ada.Post("desk/sell", sale(sku, "3.5")).Is(201, `{"unit_price": "1.339", "proceeds": "4.68", "held": "0.5", "balance": "7.68"}`)
	ada.Get("me/holdings").Is(200, `{"items": [{"quantity": "0.5", "average_cost": "1.75"}]}`)
	equal(t, "ledger", ada.Get("me/ledger").Each("kind"), []string{"deposit", "purchase", "purchase", "sale"})
	shop.Public.Until(stockOf(sku), stock("9.5", "0", "9.5"))

	ada.Post("desk/sell", sale(sku, "1")).Refused(422, "over_holding", "quantity")
	ada.Post("desk/sell", sale(sku, "0.25")).Refused(422, "invalid_quantity", "quantity")
	for _, other := range []string{"unlisted", shop.Product("1", "1"), shop.Product("1", "1", `"buyback_price": 1`, `"active": false`)} {
		ada.Post("desk/sell", sale(other, "1")).Refused(422, "not_sellable", "sku")
	}
}

func TestOneOfTwoThatRaceForAHoldingSucceeds(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("1", "1", `"buyback_price": 1`, `"track_stock": false`), shop.Customer("1")
	for round := range 6 {
		id := completedOrder(ada, sku, "1")
		replies := shoptest.Race(2, func(i int) shoptest.Reply {
			if i == 0 && round%2 == 0 {
				return shop.Admin.Post(returnsOf(id), allBack)
			}
			return ada.Post("desk/sell", sale(sku, "1"))
		})
		equal(t, "outcomes", outcomes(replies), map[string]int{"201": 1, "422 over_holding": 1})
		ada.Get("me/wallet").Is(200, balance("1.00"))
	}
	shop.Drain("wallet-to-inventory")
	shop.Public.Get(stockOf(sku)).Is(200, stock("1", "0", "1"))
}

func TestRepeatedSaleNeedsNoCatalog(t *testing.T) {
	t.Parallel()
	shop := shoptest.Start(t)
	sku, ada := shop.Product("2", "10", `"buyback_price": 1`), shop.Customer("10")
	completedOrder(ada, sku, "3")
	first := ada.Once("k").Post("desk/sell", sale(sku, "1")).Is(201).Body
	for _, terms := range []string{`"buyback_price": 2`, `"buyback_price": 2, "step": 5`, `"active": false`} {
		shop.Admin.Put("admin/products/"+sku, `{"name": "Widget", "price": 2, `+terms+`}`).Is(200)
		ada.Once("k").Post("desk/sell", sale(sku, "1")).Is(200, first)
	}
	defer shop.Down("catalog")()
	ada.Once("k").Post("desk/sell", sale(sku, "1")).Is(200, first)
	ada.Once("k").Post("desk/sell", sale(sku, "2")).Refused(409, "idempotency_conflict")
	ada.Post("desk/sell", sale(sku, "1")).Refused(503, "unavailable")
	ada.Get("me/wallet").Is(200, balance("5.00"))
}
