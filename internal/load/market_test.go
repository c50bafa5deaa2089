package load_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/till/internal/load"
	"example.com/till/internal/shoptest"
)

func TestMain(m *testing.M) { os.Exit(shoptest.Main(m)) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func target(t *testing.T, address string) load.Target {
	t.Helper()
	made, err := load.NewTarget(address, shoptest.AdminKey)
	check(t, err)
	return made
}

// traded returns a market of three products and two customers whose books are right after 20 orders.
func traded(t *testing.T, address string) *load.Market {
	t.Helper()
	m := load.NewMarket(target(t, address), 3, 2)
	check(t, m.Open(t.Context()))
	result, err := m.Checkout(t.Context(), load.Plan{Clients: 4, Count: 20}, load.Shape{Products: 3, Customers: 2, Lines: 2})
	if check(t, err); len(result.Each) != 20 || m.Orders() != 20 {
		t.Fatalf("got %d timings and %d orders, want 20", len(result.Each), m.Orders())
	}
	check(t, m.Check(t.Context()))
	return m
}

// through returns the URL of a proxy that serves the shop under /shop.
func through(t *testing.T, shop *shoptest.Shop, change func(*http.Response) error) string {
	behind, err := url.Parse(shop.URL)
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(behind)
	proxy.ModifyResponse = change
	server := httptest.NewUnstartedServer(http.StripPrefix("/shop", proxy))
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	t.Cleanup(server.Close)
	return server.URL + "/shop/"
}

func TestMarketWorksThroughAProxyThatHangsUpAndMakesPagesShort(t *testing.T) {
	shop := shoptest.Shared(t)
	traded(t, through(t, shop, func(r *http.Response) error {
		if query := r.Request.URL.Query(); query.Has("limit") {
			query.Set("limit", "2")
			short := shop.Public.WithKey(r.Request.Header.Get("X-Api-Key")).Get(r.Request.URL.Path + "?" + query.Encode())
			return replace(r, []byte(short.Body))
		}
		return nil
	}))
}

func replace(r *http.Response, body []byte) error {
	defer func() { r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), -1 }()
	r.Header.Del("Content-Length")
	return r.Body.Close()
}

func TestCheckFindsEachWrongFigure(t *testing.T) {
	shop := shoptest.Shared(t)
	m := traded(t, shop.URL)
	m.Patience = 0
	for member, figure := range map[string]string{
		"on_hand": "the stock", "reserved": "the reserved stock", "balance": "the balance",
		"quantity": "the sum of the holdings", "total": "the sum of the invoices", "customer_id": "the number of invoices",
	} {
		m.Move(target(t, through(t, shop, func(r *http.Response) error {
			body, err := io.ReadAll(r.Body)
			return errors.Join(err, replace(r, regexp.MustCompile(`"`+member+`":"`).ReplaceAll(body, []byte("${0}1"))))
		})))
		err := m.Check(t.Context())
		if wrong, ok := errors.AsType[*load.BooksError](err); !ok || !strings.HasPrefix(wrong.Figure, figure+" of "+m.Name) {
			t.Errorf("with %s changed: got %v, want it to blame %s", member, err, figure)
		}
	}
}

func TestCheckoutIsNotOverBeforeItsInvoices(t *testing.T) {
	shop := shoptest.Start(t)
	m := load.NewMarket(target(t, shop.URL), 1, 1)
	check(t, m.Open(t.Context()))
	shop.Admin.Post("admin/subscriptions/orders-to-invoicing/pause", "").Is(200)
	m.Patience = 20 * time.Millisecond
	_, err := m.Checkout(t.Context(), load.Plan{Clients: 2, Count: 1}, load.Shape{Products: 1, Customers: 1, Lines: 1})
	if wrong, ok := errors.AsType[*load.BooksError](err); !ok || !strings.Contains(wrong.Figure, "invoices for order") {
		t.Errorf("got %v, want a missing invoice", err)
	}
}

func TestAFailedOrderIsAnErrorThatNamesItsCause(t *testing.T) {
	shop := shoptest.Shared(t)
	m := load.NewMarket(target(t, shop.URL), 1, 1)
	check(t, m.Open(t.Context(), `"max_per_customer": 1`))
	_, err := m.Checkout(t.Context(), load.Plan{Clients: 1, Count: 2}, load.Shape{Products: 1, Customers: 1, Lines: 1})
	if err == nil || !strings.Contains(err.Error(), "is purchase_limit") {
		t.Errorf("got %v, want purchase_limit", err)
	}
}

func TestCloseLeavesNothingToBuyAndNothingToSpend(t *testing.T) {
	shop := shoptest.Shared(t)
	m := traded(t, shop.URL)
	check(t, m.Close(t.Context()))
	shop.Admin.Get("admin/products/"+m.SKU(2)).Is(200, `{"active": false}`)
	shop.Admin.As(m.Customer(1)).Get("me/wallet").Is(200, `{"balance": "0.00"}`)
	shop.Public.WithKey(m.Key(1)).Get("me/wallet").Is(401)
}

func TestCloseGoesOnPastChoresThatFail(t *testing.T) {
	shop := shoptest.Shared(t)
	const products = 200 // more than are retired at once
	m := load.NewMarket(target(t, shop.URL), products, 1)
	check(t, m.Open(t.Context()))
	var failedOnce atomic.Bool
	m.Move(target(t, through(t, shop, func(r *http.Response) error {
		if path := r.Request.URL.Path; strings.HasSuffix(path, m.SKU(0)) || strings.HasSuffix(path, "me/wallet") && !failedOnce.Swap(true) {
			r.StatusCode = http.StatusServiceUnavailable
		}
		return nil
	})))
	if err := m.Close(t.Context()); err == nil || !strings.Contains(err.Error(), m.SKU(0)) {
		t.Errorf("got %v, want it to name %s", err, m.SKU(0))
	}
	shop.Admin.Get("admin/products/"+m.SKU(products-1)).Is(200, `{"active": false}`)
	shop.Admin.As(m.Customer(0)).Get("me/wallet").Is(200, `{"balance": "0.00"}`)
}

func TestCloseCreatesNothingThatOpenDidNot(t *testing.T) {
	shop := shoptest.Shared(t)
	m := load.NewMarket(target(t, shop.URL), 1, 1)
	check(t, m.Close(t.Context()))
	shop.Admin.Get("admin/products/" + m.SKU(0)).Is(404)
}
