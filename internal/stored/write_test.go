package stored_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

const century = "876000h"

// A writer takes a new shop through a history, and notes the facts.
type writer struct {
	*shoptest.Shop
	facts

	ada shoptest.Client
	key string // ada's
}

func write(t *testing.T, fixture string) {
	t.Helper()
	if _, err := os.Stat(fixture); err == nil {
		t.Fatalf("%s exists, and a fixture never changes: give the new format a new name", fixture)
	}
	site := tilltest.NewSite(t, allowLoopback, "TILL_REGISTRATION=open", "TILL_WELCOME_CREDIT=5",
		"TILL_TIMEOUT_SUBMITTED="+century, "TILL_TIMEOUT_STOCK_RESERVED="+century,
		"TILL_TIMEOUT_SHIPPING="+century, "TILL_TIMEOUT_MANUAL_SHIPPING="+century)
	shop := site.Serve()
	w := &writer{Shop: shop.Shop}
	for _, chapter := range []func(){w.setUp, w.otherCustomers, w.trade, w.failures, w.lateAnswers, w.incident} {
		chapter()
	}
	importDeposit(t, site)
	site.Settle(shop)
	w.deadLetter()
	w.openOrders(shoptest.Receive(t, shoptest.Hang))
	w.noteAnswers()
	shop.Stop()
	w.requireEverything(t)

	backup := filepath.Join(t.TempDir(), "backup")
	site.Till("backup", backup).Exits(0)
	w.Heads = regexp.MustCompile(`(?m)^\S*[0-9a-f]{64}$`).FindAllString(site.Till("verify").Exits(0).Output(), -1)
	if len(w.Heads) != len(logs) {
		t.Fatalf("got the heads %v, want one for each of %v", w.Heads, logs)
	}
	save(t, fixture, backup, w.facts)
}

// once sends a POST under an idempotency key, and keeps it to be repeated.
func (w *writer) once(key, path, body string) (id string) {
	e := exchange{Key: key, Method: "POST", Path: path, Once: fmt.Sprint("key ", len(w.Exchanges)), Body: body}
	w.Exchanges = append(w.Exchanges, e)
	return e.send(w.Public.Waiting()).Is(201).Text("id")
}

func (w *writer) reads(key string, paths ...string) {
	for _, path := range paths {
		w.Exchanges = append(w.Exchanges, exchange{Key: key, Method: "GET", Path: path})
	}
}

func (w *writer) noteAnswers() {
	w.reads(w.key, "me/wallet", "me/holdings", "me/ledger?limit=3", "products", "products/gold/stock", "products/mug/stock")
	w.reads(shoptest.AdminKey, "admin/customers", "admin/trial-balance", "admin/invoices", "admin/shipments?status=pending")
	for i, e := range w.Exchanges {
		if e.Answer == nil {
			answer := e.send(w.Public).Is(200).Body
			w.Exchanges[i].Answer = jsontext.Value(cursor.ReplaceAllString(answer, ""))
		}
	}
}

var (
	cursor = regexp.MustCompile(`,\s*"next":\s*"[^"]*"`) // which is not stored, and may change
	logs   = []string{"orders", "inventory", "wallet", "shipping", "invoicing", "catalog"}
)

func (w *writer) requireEverything(t *testing.T) {
	t.Helper()
	var stored []string
	for _, log := range logs {
		stored = append(stored, w.SQL(log, `SELECT DISTINCT type FROM events`)...)
	}
	golden, err := os.ReadFile("../../aggregates/testdata/events.golden")
	check(t, err)
	for line := range strings.Lines(string(golden)) {
		if name, _, _ := strings.Cut(line, " "); !slices.Contains(stored, name) {
			t.Errorf("the history has no %s", name)
		}
	}
	for table, service := range map[string]string{
		"snapshots": "wallet", "notes": "orders", "erased_owners": "orders", "dead_letters": "invoicing",
		"accounts": "identity", "deliveries WHERE due_at IS NOT NULL": "notifications",
	} {
		if len(w.SQL(service, `SELECT 1 FROM `+table)) == 0 {
			t.Errorf("the history leaves %s no %s", service, table)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
}
