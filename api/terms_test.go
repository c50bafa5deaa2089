package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/shoptest"
)

func TestAReturnKeepsToTheStepThatWasSold(t *testing.T) {
	shop := shoptest.Shared(t)
	sku := shop.Product("1", "5", `"step": "0.5"`)
	returns := "admin/orders/" + shop.Customer("5").Buy(sku, "2").Is(201, completed).Text("id") + "/returns"
	shop.Admin.Put("admin/products/"+sku, `{"name": "Widget", "price": 1, "step": "0.1"}`).Is(200)
	shop.Admin.Post(returns, shoptest.Order(sku, "0.3", `"restock": true`)).Refused(422, "invalid_quantity", "lines[0].quantity")
	shop.Admin.Post(returns, shoptest.Order(sku, "1.5", `"restock": true`)).Is(201, `{"amount": "1.50"}`)
}

func TestOnlyAnAdminSeesAHiddenProductsStock(t *testing.T) {
	shop := shoptest.Shared(t)
	hidden := shop.Product("1", "500", `"active": false`)
	shop.Public.Get(stockOf(hidden)).Refused(404, "not_found")
	shop.Customer("0").Get(stockOf(hidden)).Refused(404, "not_found")
	shop.Admin.Get(stockOf(hidden)).Is(200, stock("500", "0", "500"))
	shop.Public.Get(stockOf(shop.Product("1", "0", `"track_stock": false`))).Is(200, `{"unlimited": true}`)
}

func TestAPageOfLargeProductsEndsEarly(t *testing.T) {
	shop := shoptest.Shared(t)
	for i := range 20 {
		shop.Admin.Put(fmt.Sprint("admin/products/tome", i), fmt.Sprintf(`{"name": "Tome", "price": 1, "attributes": {"text": %q}}`, strings.Repeat("x", 16_000))).Is(201)
	}
	first := shop.Public.Get("products?q=tome").Is(200)
	rest := shop.Public.Get("products?q=tome&after="+first.Text("next")).Is(200, `{"next": null}`)
	equal(t, "page sizes", []int{len(first.Each("sku")), len(rest.Each("sku"))}, []int{16, 4})
}

func TestARepeatIsAnsweredWhileTheCatalogHangs(t *testing.T) {
	shop := shoptest.Start(t)
	ada, sku := shop.Customer("5").Once("key"), shop.Product("1", "5")
	id := ada.Buy(sku, "1").Is(201, completed).Text("id")
	conn, err := pgx.Connect(t.Context(), shop.Config.CatalogDatabaseURL)
	if err == nil {
		defer conn.Close(t.Context())
		_, err = conn.Exec(t.Context(), `BEGIN; LOCK events`)
	}
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		equal(t, "order", ada.Buy(sku, "1").Is(200, completed).Text("id"), id)
	}
}

func TestAnErasedCustomersBalanceCanBePaidOut(t *testing.T) {
	shop := shoptest.Shared(t)
	ada := "admin/customers/" + shop.Customer("5").ID
	shop.Admin.Delete(ada).Is(204)
	shop.Admin.Post(ada+"/deposits", `{"amount": 1}`).Refused(404, "not_found")
	shop.Admin.Post(ada+"/withdrawals", `{"amount": 5}`).Is(201, balance("0.00"))
	shop.Admin.Post("admin/customers/nobody/withdrawals", `{"amount": 5}`).Refused(404, "not_found")
}
