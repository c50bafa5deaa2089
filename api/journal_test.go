package api_test

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
)

// csvColumns returns each row of an export as the named cells, joined by spaces.
func csvColumns(t *testing.T, c shoptest.Client, path string, names ...string) (rows []string) {
	t.Helper()
	reply := c.With("Accept", "text/csv").Get(path).Is(200)
	records, err := csv.NewReader(strings.NewReader(reply.Body)).ReadAll()
	if err != nil || len(records) == 0 || reply.Header.Get("Content-Type") != "text/csv; charset=utf-8" {
		t.Fatalf("%v: %v", err, reply)
	}
	for _, record := range records[1:] {
		var cells []string
		for _, name := range names {
			cells = append(cells, record[slices.Index(records[0], name)])
		}
		rows = append(rows, strings.TrimSpace(strings.Join(cells, " ")))
	}
	return rows
}

func TestTheClose(t *testing.T) {
	t.Parallel()
	shop := shoptest.Start(t)
	opened := time.Now().UTC().Format(time.RFC3339Nano)
	shop.Admin.Put("admin/customers/ada", `{"name": "Ada"}`).Is(201)
	ada, sku := shop.Admin.As("ada"), shop.Product("10", "10", `"buyback_price": 4`)
	deposit := shop.Admin.Post("admin/customers/ada/deposits", `{"amount": 50, "source": "card", "reference": "ch_1"}`).Is(201).Text("id")
	order := ada.Buy(sku, "4").Is(201, completed).Text("id")
	shop.Admin.Post(returnsOf(order), shoptest.Order(sku, "1", restocked, `"reason": "torn"`)).Is(201)
	ada.Post("desk/sell", sale(sku, "1")).Is(201)
	reversals := shoptest.Race(5, func(int) shoptest.Reply {
		return shop.Admin.Post("admin/deposits/"+deposit+"/reverse", `{"reason": "stolen"}`)
	})
	shop.Drain("orders-to-invoicing")
	shop.Drain("wallet-to-invoicing")
	closed := time.Now().UTC().Format(time.RFC3339Nano)
	shop.Admin.Post("admin/customers/ada/deposits", `{"amount": 1, "source": "gift"}`).Is(201)

	t.Run("a spent deposit is reversed once", func(t *testing.T) {
		equal(t, "outcomes", outcomes(reversals), map[string]int{"201": 1, "200": 4})
		again := shop.Admin.Post("admin/deposits/"+deposit+"/reverse", "")
		equal(t, "a later reversal", again.Check(200, `{"taken": "24.00", "lost": "26.00", "balance": "0.00"}`), nil)
		shop.Admin.Post("admin/deposits/"+noOrder+"/reverse", "").Refused(404, "not_found")
		shop.Admin.Post("admin/deposits/"+deposit+"/reverse", `{"amount": 1}`).Refused(422, "invalid_request", "amount")
		equal(t, "ledger", csvColumns(t, ada, "me/ledger?to="+closed, "kind", "amount", "balance", "reference"), []string{
			"deposit 50.00 50.00 ch_1", "purchase -40.00 10.00", "return 10.00 20.00", "sale 4.00 24.00", "reversal -24.00 0.00 ch_1",
		})
	})
	t.Run("every posting is in the journal and the trial balance", func(t *testing.T) {
		equal(t, "journal", csvColumns(t, shop.Admin, "admin/journal?to="+closed, "kind", "debit", "credit", "amount", "source", "reference", "reason"), []string{
			"deposit funding:card customer:ada 50.00 card ch_1", "purchase customer:ada escrow 40.00", "capture escrow revenue 40.00",
			"return revenue customer:ada 10.00   torn", "sale buyback customer:ada 4.00",
			"reversal customer:ada funding:card 24.00 card ch_1 stolen", "loss losses funding:card 26.00 card ch_1 stolen",
		})
		then, now := shop.Admin.Get("admin/trial-balance?at="+closed), shop.Admin.Get("admin/trial-balance")
		equal(t, "accounts", then.Each("account"), []string{"buyback", "customer:ada", "escrow", "funding:card", "losses", "revenue"})
		equal(t, "balances then", then.Each("balance"), []string{"-4.00", "0.00", "0.00", "0.00", "-26.00", "30.00"})
		equal(t, "balances now", now.Each("balance"), []string{"-4.00", "1.00", "0.00", "0.00", "-1.00", "-26.00", "30.00"})
	})
	t.Run("invoices and credit notes add up to the revenue", func(t *testing.T) {
		equal(t, "documents", csvColumns(t, shop.Admin, "admin/invoices", "kind", "number", "total", "invoice_number"),
			[]string{"invoice 1 40.00", "credit_note 1 -10.00 1"})
	})
	t.Run("a range has only its own rows, and JSON the same as CSV", func(t *testing.T) {
		for _, path := range []string{"admin/journal", "admin/invoices"} {
			equal(t, path+" before the first", csvColumns(t, shop.Admin, path+"?to="+opened, "kind"), nil)
			equal(t, path+" before the first", shop.Admin.Get(path+"?to="+opened).Each("kind"), nil)
			var kinds []string
			for after := "0"; after != ""; {
				page := shop.Admin.Get(path + "?limit=1&after=" + after)
				kinds, after = append(kinds, page.Each("kind")...), page.Text("next")
			}
			equal(t, path, kinds, csvColumns(t, shop.Admin, path+"?limit=1", "kind"))
		}
		equal(t, "since", shop.Admin.Get("admin/journal?from="+closed).Each("source"), []string{"gift"})
	})
	t.Run("a range that has ended is sealed", func(t *testing.T) {
		end := time.Now().UTC().Format(time.RFC3339Nano)
		for service, path := range map[string]string{"wallet": "admin/journal", "invoicing": "admin/invoices"} {
			shop.Admin.Get(path + "?to=" + end)
			equal(t, service, shop.SQL(service, `SELECT sealed_until >= $1::timestamptz FROM log`, end), []string{"t"})
		}
	})
	t.Run("an export longer than a page has every row once", func(t *testing.T) {
		const rows = 2100
		bob := shop.Customer("0")
		shoptest.Race(30, func(int) (last shoptest.Reply) {
			for range rows / 30 {
				last = shop.Admin.Post("admin/customers/"+bob.ID+"/deposits", `{"amount": 1}`)
			}
			return last
		})
		want := make([]string, rows)
		for i := range want {
			want[i] = strconv.Itoa(i+1) + ".00"
		}
		equal(t, "balances", csvColumns(t, bob.Client, "me/ledger", "balance"), want)
		ids := csvColumns(t, shop.Admin, "admin/journal?from="+closed, "movement_id")
		equal(t, "deposits", ids[1:], csvColumns(t, bob.Client, "me/ledger", "id"))
	})
	shop.Admin.Until("admin/audit", `{"ok": true, "pending": 0}`)
}

func TestExportedTextCannotRunInASpreadsheet(t *testing.T) {
	shop := shoptest.Shared(t)
	ada := shop.Customer("0")
	var want []string
	for reference, cell := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@A1": "'@A1", "\t1": "'\t1", "\u200b=1": "'\u200b=1", "＝1": "'＝1", "a,\"b\"\n=c": "a,\"b\"\n=c",
	} {
		shop.Admin.Post("admin/customers/"+ada.ID+"/deposits", fmt.Sprintf(`{"amount": 1, "reference": %q}`, reference)).Is(201)
		want = append(want, "1.00 "+cell)
	}
	shop.Admin.Post("admin/customers/"+ada.ID+"/withdrawals", `{"amount": 2}`).Is(201)
	equal(t, "cells", csvColumns(t, ada.Client, "me/ledger", "amount", "reference"), append(want, "-2.00"))
}
