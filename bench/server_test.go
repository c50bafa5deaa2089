package bench

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"example.com/till/internal/load"
	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

// A server is a process that answers HTTP: till, or a peer.
type server struct {
	*tilltest.Process
	site   site
	b      *testing.B
	url    string
	target load.Target
	admin  shoptest.Client
}

// serve starts till with further flags. Each call adds a replica.
func (s site) serve(flags ...string) *server {
	p := s.start(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	return s.newServer(p, p.Says(`Health +(http://\S+)/health\n`))
}

func (s site) newServer(p *tilltest.Process, url string) *server {
	target, err := load.NewTarget(url, shoptest.AdminKey)
	check(s.b, err)
	return &server{p, s, s.b, url, target, shoptest.Dial(s.b, url).WithKey(shoptest.AdminKey)}
}

// stop shuts the server down, and returns its peak memory.
func (s *server) stop() figure {
	s.Stop()
	return figure{name: "peak memory, MB", value: s.Usage().PeakMB}
}

func (s *server) run(plan load.Plan, work load.Work) load.Result {
	s.b.Helper()
	result, err := load.Run(s.b.Context(), plan, work, s.target)
	check(s.b, err)
	return result
}

// runToTheEnd keeps the clock running until the last event that the work causes.
// A drain would stop it too late, as a checkpoint need not move at once.
func (s *server) runToTheEnd(plan load.Plan, work load.Work) load.Result {
	s.b.Helper()
	start := time.Now()
	result := s.run(plan, work)
	s.drain()
	for _, log := range logs {
		last := value[time.Time](s.site, log, `SELECT recorded_at FROM events ORDER BY position DESC LIMIT 1`)
		result.Wall = max(result.Wall, last.Sub(start))
	}
	return result
}

// drain waits until no relay or read model has anything left to do.
func (s *server) drain() {
	type subscription struct{ Position, Lag int64 }
	var before []subscription
	conn := s.target.Conn()
	defer conn.Close()
	shoptest.Eventually(s.b, func() error {
		var now struct{ Items []subscription }
		check(s.b, conn.Decode(get("admin/subscriptions"), &now))
		still := slices.Equal(now.Items, before) // one look is not one instant
		if before = now.Items; !still || slices.ContainsFunc(before, func(one subscription) bool { return one.Lag > 0 }) {
			return fmt.Errorf("subscriptions are behind: %v", before)
		}
		return nil
	})
}

// A market is that of the load, with the shape of one-line orders from all over it.
type market struct {
	*load.Market
	spread load.Shape
	b      *testing.B
}

func (s *server) open(products, customers int, terms ...string) market {
	s.b.Helper()
	m := market{load.NewMarket(s.target, products, customers), load.Shape{Products: products, Customers: customers, Lines: 1}, s.b}
	check(s.b, m.Open(s.b.Context(), terms...))
	return m
}

// openWarm opens a market of the usual size, and warms the server up.
func (s *server) openWarm(terms ...string) market {
	s.b.Helper()
	m := s.open(*size.market, *size.market, terms...)
	m.checkout(lasting(*size.duration/2), m.spread)
	return m
}

func (m market) checkout(plan load.Plan, shape load.Shape) load.Result {
	m.b.Helper()
	result, err := m.Checkout(m.b.Context(), plan, shape)
	check(m.b, err)
	return result
}

func (m market) buyAny(c *load.Conn, _ int) error { return m.Buy(c, m.spread.Pick()) }

func (m market) checkBooks() {
	m.b.Helper()
	check(m.b, m.Check(m.b.Context()))
}

func lasting(d time.Duration) load.Plan { return load.Plan{Clients: *size.clients, Duration: d} }
func counting(n int) load.Plan          { return load.Plan{Clients: *size.clients, Count: n} }

func get(path string) load.Request        { return load.Admin(http.MethodGet, path, "") }
func post(path, body string) load.Request { return load.Admin(http.MethodPost, path, body) }

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}
