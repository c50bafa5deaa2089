package api_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync"
	"testing"

	"example.com/till/api"
	"example.com/till/internal/shoptest"
)

func TestHealthAndInfoNeedNoKey(t *testing.T) {
	shop := shoptest.Shared(t)
	for _, path := range []string{"/health", "/health/ready"} {
		shop.Public.Get(path).Is(200, `{"status": "ok", "checks": {
			"orders": "ok", "inventory": "ok", "wallet": "ok", "shipping": "ok", "invoicing": "ok", "catalog": "ok", "identity": "ok"}}`)
	}
	shop.Public.Get("/info").Is(200, `{"name": "till", "currency": "CREDIT", "order_limit": "50000.00"}`)
}

func TestDatabaseThatIsDownGives503UntilItIsBack(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("1", "100"), shop.Customer("100")
	order := ada.Buy(sku, "1").Is(201, completed)
	id := order.Text("id")
	post := func(client shoptest.Client, path, body string) func() shoptest.Reply {
		return func() shoptest.Reply { return client.Once("key").Post(path, body) }
	}
	get := func(client shoptest.Client, path string) func() shoptest.Reply {
		return func() shoptest.Reply { return client.Get(path) }
	}
	for service, requests := range map[string][]func() shoptest.Reply{
		"orders":    {get(ada.Client, "orders/"+id), get(ada.Client, "orders"), post(ada.Client, "orders", shoptest.Order(sku, "1"))},
		"inventory": {get(shop.Public, stockOf(sku)), post(shop.Admin, "admin/products/"+sku+"/receipts", `{"quantity": 1}`)},
		"wallet":    {get(ada.Client, "me/wallet"), post(shop.Admin, "admin/customers/"+ada.ID+"/deposits", `{"amount": 1}`)},
		"shipping":  {get(shop.Admin, "admin/shipments"), get(ada.Client, "shipments/track/"+order.Text("tracking_number"))},
		"invoicing": {get(shop.Admin, "admin/invoices"), get(ada.Client, "orders/"+id+"/invoice")},
		"catalog":   {get(shop.Public, "products"), get(shop.Public, "products/"+sku)},
		"identity":  {get(ada.Client, "orders"), get(shop.Admin, "admin/customers")},
	} {
		up := shop.Down(service)
		for _, send := range requests {
			r := send().Refused(503, "unavailable")
			if r.Header.Get("Retry-After") == "" || regexp.MustCompile(`SQLSTATE|postgres|test_`).MatchString(r.Body) {
				t.Errorf("%v\nwant Retry-After, and nothing internal", r)
			}
		}
		shop.Public.Get("/health/ready").Is(503, fmt.Sprintf(`{"checks": {%q: "unreachable"}}`, service))
		shop.Public.Get("/health/live").Is(200, `{"status": "ok"}`)
		up()
		for _, send := range requests {
			shoptest.Eventually(t, func() error {
				if r := send(); r.Status/100 != 2 {
					return fmt.Errorf("%v", r)
				}
				return nil
			})
		}
		shop.Public.Until("/health/ready", `{"status": "ok"}`)
	}
}

func TestOrdersTakenDuringAnOutageCompleteAfterIt(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("1", "100"), shop.Customer("100")
	up := shop.Down("wallet")
	id := ada.Place(sku, "1")
	ada.Until("orders/"+id, `{"status": "stock_reserved"}`)
	up()
	ada.Waiting().Get("orders/"+id).Is(200, completed)
	ada.Until("me/wallet", balance("99.00"))
	equal(t, "dead letters", shop.SQL("wallet", `SELECT error FROM dead_letters`), nil)
}

func TestInvoiceIsNotDeniedWhileItsOrderCannotBeRead(t *testing.T) {
	shop := shoptest.Start(t)
	ada := shop.Customer("1")
	shop.Hold("orders-to-invoicing")
	id := ada.Buy(shop.Product("1", "1"), "1").Is(201, completed).Text("id")
	shop.Down("orders")
	ada.Get("orders/"+id+"/invoice").Refused(503, "unavailable")
}

// A crowd is requests that stay in flight because their bodies do not come. It calls
// the handler directly, since thousands of sockets are more than some systems allow.
type crowd struct {
	handler http.Handler
	leave   chan struct{}
	serving sync.WaitGroup
}

func newCrowd(t *testing.T) *crowd {
	c := &crowd{handler: api.New(t.Context(), shoptest.Shared(t).App.Shop, slog.New(slog.DiscardHandler)), leave: make(chan struct{})}
	t.Cleanup(c.serving.Wait)
	return c
}

// fill adds requests with bodies of the size until one is turned away, and returns how many got in.
func (c *crowd) fill(size int64) (admitted int) {
	for ; admitted < 10_000; admitted++ {
		entered := make(chan bool, 2)
		r := httptest.NewRequest(http.MethodPut, "/api/v1/admin/customers/slow", stalled{sync.OnceFunc(func() { entered <- true }), c.leave})
		r.Header.Set("X-API-Key", shoptest.AdminKey)
		r.ContentLength = size
		c.serving.Go(func() {
			c.handler.ServeHTTP(httptest.NewRecorder(), r)
			entered <- false
		})
		if !<-entered {
			break
		}
	}
	return admitted
}

func (c *crowd) disperse() {
	close(c.leave)
	c.serving.Wait()
}

func (c *crowd) client(t *testing.T) shoptest.Client {
	server := httptest.NewServer(c.handler)
	t.Cleanup(server.Close)
	return shoptest.Dial(t, server.URL).WithKey(shoptest.AdminKey)
}

type stalled struct {
	reading func()
	leave   chan struct{}
}

func (s stalled) Read([]byte) (int, error) {
	s.reading()
	<-s.leave
	return 0, io.EOF
}

func TestOverloadGives503AtOnceAndPasses(t *testing.T) {
	c := newCrowd(t)
	client := c.client(t)
	admitted := c.fill(100)
	refused, live := client.Get("/info"), client.Get("/health/live")
	c.disperse()

	equal(t, "requests in flight", admitted, 6144)
	equal(t, "Retry-After", refused.Refused(503, "overloaded").Header.Get("Retry-After"), "1")
	live.Is(200)
	client.Get("/info").Is(200)
}

func TestLargeBodiesAreBoundedWithoutShuttingOutSmallOnes(t *testing.T) {
	c := newCrowd(t)
	client := c.client(t)
	path := "admin/customers/" + shoptest.Shared(t).Customer("0").ID
	admitted := c.fill(1 << 20)
	const body = `{"name": "Ada"}`
	large, small := client.Put(path, fmt.Sprintf("%-20000s", body)), client.Put(path, body)
	c.disperse()

	equal(t, "mebibytes in flight", admitted, 32)
	large.Refused(503, "overloaded")
	small.Is(200)
	client.Put(path, fmt.Sprintf("%-20000s", body)).Is(200)
}

func TestOneProcessUsesAtMost45Connections(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("1", "1000"), shop.Customer("1000")
	paths := []string{"orders", "me/ledger", stockOf(sku), "products", "admin/shipments", "admin/invoices", "admin/customers"}
	for _, r := range shoptest.Race(40*len(paths), func(i int) shoptest.Reply {
		ada.Buy(sku, "1")
		return shop.Admin.As(ada.ID).Get(paths[i%len(paths)] + "?limit=2")
	}) {
		r.Is(200)
	}
	// Pools keep their connections for half an hour, so these are all that were ever open at once.
	total := 0
	for service := range shop.Config.ByService() {
		total += len(shop.SQL(service, `
			SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`))
	}
	if total > 45 {
		t.Errorf("%d connections are open", total)
	}
	ada.Get("me/wallet").Is(200, balance(strconv.Itoa(1000-40*len(paths))+".00"))
}
