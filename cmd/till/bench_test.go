package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"example.com/till/internal/load"
	"example.com/till/internal/pgtest"
	"example.com/till/internal/shoptest"
)

func bench(t *testing.T, variables []string, flags string) *process {
	t.Helper()
	return start(t, variables, strings.Fields("bench --clients 4 --products 3 --customers 1 --duration 200ms "+flags)...)
}

func TestBenchUsesAThrowAwayShopWhateverTheVariablesSay(t *testing.T) {
	pgtest.Binaries(t) // so that nothing is downloaded
	temp, data := t.TempDir(), t.TempDir()
	url, calls := answering(t, http.StatusOK)
	variables := []string{"TMPDIR=" + temp, "TILL_DATA=" + data, "TILL_URL=" + url, "TILL_PERMANENT=true"}
	p := bench(t, variables, "--lines 2").exits(0)
	p.says(&p.stdout, `^Orders +[1-9]\d* in .*\nLatency +median .*\nBooks +stock, wallets, holdings and invoices add up\n$`)

	p = bench(t, variables, "--duration 1h")
	p.says(&p.stderr, `s +[1-9]\d* orders, \d+ in the last second`)
	p.signal(syscall.SIGINT).exits(1).says(&p.stderr, "interrupted")
	for _, dir := range []string{temp, data} {
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 || calls.Load() > 0 {
			t.Errorf("got %v, %v and %d calls, want nothing", left, err, calls.Load())
		}
	}
}

func TestBenchLoadsARunningShopThatLimitsRatesAndTidiesUp(t *testing.T) {
	key := []string{"TILL_ADMIN_KEY=" + shoptest.AdminKey}
	server, url := serve(t, key[0], "TILL_DATA="+dataDir(t), "TILL_RATE_LIMITS=on")
	admin := shoptest.Dial(t, url).WithKey(shoptest.AdminKey)
	p := bench(t, key, "--json --permanent --url "+url).exits(0)
	var report benchReport
	if err := json.Unmarshal([]byte(p.stdout.String()), &report); err != nil || !report.BooksOK || report.P50 <= 0 || report.Max < report.P50 {
		t.Fatalf("got %v and %s", err, &p.stdout)
	}
	admin.Get("admin/invoices/newest?limit=1").Is(200, `{"items": [{"number": `+strconv.Itoa(report.Orders)+`}]}`)
	admin.Get("products").Is(200, `{"items": []}`)
	admin.Get("admin/audit").Is(200, `{"ok": true}`)
	server.signal(syscall.SIGTERM).exits(0)
}

func TestBenchReportsWrongBooks(t *testing.T) {
	// This shop says yes to everything, and never changes a figure.
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"key":"k","status":"completed","on_hand":"7"}`))
	}))
	defer shop.Close()
	command := benchCommand{Clients: 1, Duration: 1, Products: 1, Customers: 1, Lines: 1, JSON: true}
	market, err := command.market(shop.URL, shoptest.AdminKey)
	if err != nil {
		t.Fatal(err)
	}
	market.Patience = 0
	var out, progress output
	err = command.measure(t.Context(), terminal{out: &out, progress: &progress}, market)
	report := benchReport{BooksOK: true}
	if _, wrong := errors.AsType[*load.BooksError](err); !wrong || json.Unmarshal([]byte(out.String()), &report) != nil || report.BooksOK {
		t.Errorf("got %v and %s, want wrong books in both", err, &out)
	}
}

// answering returns a server that gives every request the status, and its count of them.
func answering(t *testing.T, status int) (url string, calls *atomic.Int64) {
	calls = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return server.URL, calls
}

func TestBenchSaysWhatToDoAboutARefusal(t *testing.T) {
	for status, advice := range map[int]string{401: "needs an admin key", 429: "--rate-limits off", 503: "fewer --clients"} {
		url, _ := answering(t, status)
		p := bench(t, nil, "--permanent --admin-key k --url "+url).exits(1)
		p.says(&p.stderr, advice)
	}
}

func TestBenchSendsNothingOnWrongUsage(t *testing.T) {
	url, calls := answering(t, http.StatusOK)
	agreed := "--permanent --admin-key k --url " + url
	for flags, blames := range map[string]string{
		"--admin-key k --url " + url:                    "for ever.*--permanent",
		"--permanent --url " + url:                      "admin-key",
		strings.Replace(agreed, "http://", "ftp://", 1): "url must",
		agreed + " --clients 0":                         "clients",
		agreed + " --duration 0s":                       "duration",
		agreed + " --customers 0":                       "customers",
		agreed + " --lines 4":                           "lines",
	} {
		p := bench(t, []string{"TILL_PERMANENT=true"}, flags).exits(2)
		p.says(&p.stderr, blames)
	}
	if calls.Load() > 0 {
		t.Errorf("the shop got %d calls", calls.Load())
	}
}
