package importer_test

import (
	"strings"
	"testing"
)

const depositHeader = "customer,amount,reference\n"

func TestADepositIsMadeOnceHoweverTheFileIsSaved(t *testing.T) {
	atDesk(t, func(d desk) {
		d.customers("eve", "fay")
		first := deposits(depositHeader + "eve,10,Café March\neve,10,007\nfay,2.50,Café March")
		rival := d.plan(first)
		d.imports(first, "3 deposits: 3 new, for 22.50 in all; 0 imported before.")
		d.apply(rival, "3 deposits: 0 new, for 0.00 in all; 3 imported before.")
		d.imports(deposits("Reference;Note;Customer ID;Amount\n7;;eve;10,00\nApril;new;eve;1\nCAFE\u0301  march;;fay;2,5"),
			"3 deposits: 1 new, for 1.00 in all; 2 imported before.")
		d.Admin.As("eve").Get("me/wallet").Is(200, `{"balance": "21.00"}`)
		d.Admin.As("fay").Get("me/ledger").Is(200,
			`{"items": [{"id": "bf647fcc-55ad-8a89-8d6f-cf23be8cc457", "kind": "deposit", "amount": "2.50", "reference": "Café March"}]}`) // the id must never change

		d.refuses(deposits(depositHeader+"eve,11,007"), `row 2, column amount: "11" differs from the 10.00 imported before under the reference "007"`)
		d.imports(depositsAs("May", "customer,amount\neve,1"), "1 deposit: 1 new, for 1.00 in all; 0 imported before.")
		d.imports(depositsAs("May", depositHeader+"eve,1,\neve,1,June"), "2 deposits: 1 new, for 1.00 in all; 1 imported before.")
		d.Admin.Get("admin/audit").Is(200, `{"ok": true}`)
	})
}

func TestAllProblemsOfADepositFileAreNamedByRowAndColumn(t *testing.T) {
	atDesk(t, func(d desk) {
		rich := d.Customer("999999999990")
		d.refuses(deposits(depositHeader+strings.ReplaceAll("@,6,a\n@,6,b\nnobody,1,a\n@,1,A\n@,1,\n@,0,c\n@,0.001,d\n@,1,1.23457E+11", "@", rich.ID)),
			`row 3, column amount: "6": the balance must be below 10^12`,
			`row 4, column customer: there is no customer "nobody"`,
			`row 5, column reference: "A" is in row 2 too, for the same customer`,
			`row 6, column reference: is empty`,
			`row 7, column amount: "0": must be above 0`,
			`row 8, column amount: "0.001" must have at most 2 decimal places`,
			`row 9, column reference: "1.23457E+11" is a long number`)
		rich.Get("me/wallet").Is(200, `{"balance": "999999999990.00"}`)
	})
}

func TestACustomerErasedSinceTheCheckGetsNoCredit(t *testing.T) {
	atDesk(t, func(d desk) {
		id := d.Customer("0").ID
		plan := d.plan(deposits(depositHeader + id + ",1,a"))
		d.Admin.Delete("admin/customers/" + id).Is(204)
		err := plan.Apply(t.Context(), func(_, _ int64) {})
		if err == nil || !strings.HasPrefix(err.Error(), "stopped after 0 of 1 rows: row 2: there is no customer") || len(d.Events("wallet", "wallet-"+id)) > 0 {
			t.Errorf("got %v and the events %v", err, d.Events("wallet", "wallet-"+id))
		}
	})
}
