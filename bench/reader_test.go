package bench

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"time"

	"example.com/till/internal/load"
)

// A reader serves a shop, and asks it for paths in which each {name} stands for something in the middle of its history.
type reader struct {
	*server
	conn       *load.Conn
	names      *strings.Replacer
	key, token string // of the busiest customer, and of one who has logged in
	unhook     []func()
}

func newReader(s *shop) *reader {
	r := &reader{server: s.serve("--registration", "open", "--webhook-allow", "127.0.0.1"), key: s.regulars.Key(0)}
	r.conn = r.target.Conn()
	r.names = strings.NewReplacer(append(r.hookUp(s), r.middleOf(s)...)...)
	return r
}

func (r *reader) close() {
	for _, remove := range r.unhook {
		remove()
	}
	r.conn.Close()
	r.Stop()
}

// hookUp gives the shop a webhook with the deliveries of a hundredth of its orders, and a customer one with a few.
func (r *reader) hookUp(s *shop) (names []string) {
	url, account := newReceiver(s.b).url, `{"email": "`+strings.ToLower(rand.Text())+`@shop.example", "password": "correct horse"}`
	r.admin.Post("auth/register", account).Is(http.StatusAccepted)
	r.token = r.admin.Post("auth/login", account).Is(http.StatusOK).Text("token")
	member := r.admin.WithKey(r.token)
	shops, removeShops := hook(r.admin, "admin/webhooks", url)
	own, removeOwn := hook(member, "me/webhooks", url)
	r.unhook = []func(){removeShops, removeOwn}

	key := member.Post("me/keys", `{"name": "phone"}`).Is(http.StatusCreated).Text("key")
	r.run(counting(50), func(c *load.Conn, _ int) error { return buySoldOut(c, key) })
	r.runToTheEnd(counting(max(s.orders(r.server)/100, 25)), s.regulars.buyAny)
	r.admin.Until("admin/webhooks/"+shops+"/deliveries?limit=1&status=pending", `{"items": []}`)
	return []string{"{webhook}", shops, "{own_webhook}", own}
}

func (r *reader) middleOf(s *shop) (names []string) {
	cursor := func(key string) string { return base64.RawURLEncoding.EncodeToString([]byte(key)) }
	m, half := s.regulars, s.events("orders")/2
	customer, sku := m.Customer(m.spread.Customers/2), m.SKU(m.spread.Products/2)
	order := value[string](s.site, "orders", `SELECT id::text FROM order_status
		WHERE customer_id = $1 AND status = 'completed' ORDER BY abs(position - $2) LIMIT 1`, m.Customer(0), half)
	stream, length := s.busiestStream()
	names = []string{
		"{order}", order, "{busiest}", m.Customer(0), "{quiet}", m.Customer(9), "{sku}", sku,
		"{tracking_number}", r.admin.WithKey(r.key).Get("orders/" + order).Is(http.StatusOK).Text("tracking_number"),
		"{service}", "wallet", "{stream}", stream, "{version}", strconv.Itoa(length / 2), "{last}", strconv.Itoa(length),
		"{time}", value[time.Time](s.site, "orders", `SELECT recorded_at FROM events WHERE position = $1`, half).UTC().Format(time.RFC3339Nano),
		"{at_stream}", cursor("order-" + order), "{at_sku}", cursor(sku), "{at_customer}", cursor(customer), "{at_account}", cursor("customer:" + customer),
	}
	for _, log := range logs {
		names = append(names, "{"+log+"}", strconv.Itoa(s.events(log)/2))
	}
	return names
}

// request picks the credential that the path needs.
func (r *reader) request(path string) load.Request {
	request := get(r.names.Replace(path))
	if strings.Contains(request.Path, "{") {
		r.b.Fatalf("nothing is known to put into %s", request.Path)
	}
	switch {
	case strings.HasPrefix(path, "me/keys"), strings.HasPrefix(path, "me/webhooks"):
		request.Key = r.token
	case !strings.HasPrefix(path, "admin/") && !strings.HasPrefix(path, "/"):
		request.Key = r.key
	}
	return request
}

// time asks for the paths one after another, and returns the last answer.
func (r *reader) time(paths ...string) (body []byte, took time.Duration) {
	for _, path := range paths {
		request, start := r.request(path), time.Now()
		var err error
		body, err = r.conn.Do(request)
		check(r.b, err)
		took += time.Since(start)
	}
	return body, took
}
