package importer_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestStockIsAddedOnceHoweverTheFileIsSaved(t *testing.T) {
	atDesk(t, func(d desk) {
		const first = "sku,name,price,stock\nTEA,Tea,2.50,10\nJAM,Jam,3,0\n"
		rival := d.plan(products(first))
		d.imports(products(first), "2 products: 2 new, 0 changed, 0 unchanged; stock added to 1.")
		d.apply(rival, "2 products: 2 new, 0 changed, 0 unchanged; stock added to 0.")
		d.Customer("10").Buy("TEA", "3").Is(201, `{"status": "completed", "total": "7.50"}`)

		d.imports(products("Stock;SKU;Price;Name\n4;JAM;3;Jam\n10,0;TEA;2,75;Tea"), "2 products: 0 new, 1 changed, 1 unchanged; stock added to 1.")
		d.imports(products("sku,name,price,stock\nTEA,Tea,2.75,7"), "1 product: 0 new, 0 changed, 1 unchanged; stock added to 0.")
		d.Public.Get("products/TEA/stock").Is(200, `{"available": "7"}`)
		d.Public.Get("products/JAM/stock").Is(200, `{"available": "4"}`)

		const more = "sku,name,price,stock\nTEA,Tea,2.75,15"
		d.refuses(products(more), `row 2, column stock: "15" differs from the 10 imported before, and 7 are available now; empty the cell, or`)
		d.imports(delivery("Week 12", more), "1 product: 0 new, 0 changed, 1 unchanged; stock added to 1.")
		d.imports(delivery("week  12", more), "1 product: 0 new, 0 changed, 1 unchanged; stock added to 0.")
		d.refuses(delivery("Week 12", more+"0"), `row 2, column stock: "150" differs from the 15 imported before`)
		d.Public.Get("products/TEA/stock").Is(200, `{"available": "22"}`)
	})
}

func TestStockThatCameInOtherwiseIsNotDoubled(t *testing.T) {
	atDesk(t, func(d desk) {
		sku := d.Product("1", "5")
		f := products("sku,name,price,stock\n" + sku + ",Widget,1,5")
		d.imports(f, "1 product: 0 new, 0 changed, 1 unchanged; stock added to 0.")
		d.Customer("5").Buy(sku, "5").Is(201, `{"status": "completed"}`)
		d.refuses(f, `row 2, column stock: "5" cannot be the opening stock, as the product has had stock and 0 are available now`)
	})
}

func TestTermsThatTheFileLeavesOutAreKept(t *testing.T) {
	atDesk(t, func(d desk) {
		const terms = `"step": "0.5", "buyback_price": "4.00", "track_stock": false, "max_per_customer": "3"`
		const attributes = `"attributes": {"Pack Size": 6, "colour": "red", "tags": ["a"]}`
		sku := d.Product("5", "0", terms, attributes)
		plan := d.plan(products("sku,name,price\n" + sku + ",Gadget,6"))
		d.Admin.Put("admin/products/"+sku, `{"name": "Widget", "price": 5, "active": false, `+terms+", "+attributes+"}").Is(200)
		d.apply(plan, "1 product: 0 new, 1 changed, 0 unchanged; stock added to 0.")
		d.Admin.Get("admin/products/"+sku).Is(200, `{"name": "Gadget", "price": "6.00", "active": false, `+terms+", "+attributes+"}")

		d.refuses(products("sku,name,price\n"+sku+",Gadget,3"), "row 2, column buyback_price: is not in the file, and the shop's no longer fits")
		d.imports(products("sku,name,price,step,Buyback Price,pack size,Colour,Origin\n"+sku+",Gadget,3,,,6,,=1+1"),
			"1 product: 0 new, 1 changed, 0 unchanged; stock added to 0.")
		got := d.Admin.Get("admin/products/"+sku).Is(200, `{"step": "0.5", "buyback_price": null}`)
		if want := `"attributes":{"Pack Size":6,"origin":"=1+1","tags":["a"]}`; !strings.Contains(got.Body, want) {
			t.Errorf("got %s, want %s", got.Body, want)
		}
	})
}

func TestAllProblemsOfAProductFileAreNamedByRowAndColumn(t *testing.T) {
	atDesk(t, func(d desk) {
		full := d.Product("1", "999999999999")
		d.refuses(delivery("more", `sku,name,price,stock,step,fulfilment,buyback_price
GOOD,Good,1,1
B,b,1,,,,2
GOOD,Again,1,1
,,0.00001,-1,,drone
C,c,1,,0
4.00638E+12,Barcode,1000000000000
`+full+",Widget,1,1"),
			`row 3, column buyback_price: "2": must be at most the price, 1.00`,
			`row 4, column sku: "GOOD" is in row 2 too`,
			`row 5, column name: is empty`,
			`row 5, column sku: is empty`,
			`row 5, column price: "0.00001" must have at most 4 decimal places`,
			`row 5, column fulfilment: "drone" must be instant or manual`,
			`row 5, column stock: "-1" must not be negative`,
			`row 6, column step: "0": must be above 0`,
			`row 7, column sku: "4.00638E+12" is a long number that a spreadsheet has rounded`,
			`row 7, column price: "1000000000000" must be below 10^12`,
			`row 8, column stock: "1" is too much`)
		d.Admin.Get("admin/products/GOOD").Is(404)

		_, err := d.check(products("sku,name,price\n" + strings.Repeat(",a,1\n", 60)))
		if err == nil || !strings.HasSuffix(err.Error(), "row 51, column sku: is empty\n  and 10 more") {
			t.Errorf("60 problems gave %v", err)
		}
	})
}

func TestLimitsAreThoseOfTheAPI(t *testing.T) {
	atDesk(t, func(d desk) {
		customer := d.Customer("0").ID
		for _, c := range []struct {
			limit              int
			kind               func(string) file
			csv                string
			method, path, body string
		}{
			{500, products, "sku,name,price\nL,%s,1", "PUT", "admin/products/L", `{"name": %q, "price": 1}`},
			{(16<<10 - len(`{"aa":""}`)) / 2, products, "sku,name,price,aa\nL,l,1,%s", "PUT", "admin/products/L", `{"name": "l", "price": 1, "attributes": {"aa": %q}}`},
			{2000, deposits, "customer,amount,reference\n" + customer + ",1,%s", "POST", "admin/customers/" + customer + "/deposits", `{"amount": 1, "reference": %q}`},
		} {
			for length, fits := range map[int]bool{c.limit: true, c.limit + 1: false} {
				text := strings.Repeat("é", length)
				_, err := d.check(c.kind(fmt.Sprintf(c.csv, text)))
				if status := d.Admin.Do(c.method, c.path, fmt.Sprintf(c.body, text)).Status; status < 300 != fits || err == nil != fits {
					t.Errorf("%q with %d characters: the API says %d, and the import %v", c.csv, length, status, err)
				}
			}
		}
	})
}
