// Package shoptest runs a whole shop inside a test, wired as in production, on loopback and real
// Postgres. The test's package needs:
//
//	func TestMain(m *testing.M) { os.Exit(shoptest.Main(m)) }
package shoptest

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"

	"github.com/alecthomas/kong"

	"example.com/till/internal/app"
	"example.com/till/internal/pgtest"
)

// AdminKey is the admin key of every shop, unless an option changes it.
const AdminKey = "till_admin_only_ever_used_in_tests"

// A Shop is one replica, as one test sees it.
type Shop struct {
	*replica
	Admin, Public Client

	t testing.TB
}

type replica struct {
	App    *app.App
	Config app.Config
	URL    string

	transport *http.Transport
	stop      func() error
}

// An Option changes the settings.
type Option = func(*app.Config)

// Start returns a shop on empty databases. It is stopped when the test ends.
func Start(t testing.TB, options ...Option) *Shop {
	t.Helper()
	return start(t, Config(t), options)
}

// Replica returns another shop with the same databases and, but for the options, settings.
func (s *Shop) Replica(options ...Option) *Shop {
	s.t.Helper()
	return start(s.t, s.Config, options)
}

// Stop shuts the replica down as a signal would. Its databases stay.
func (s *Shop) Stop() {
	s.t.Helper()
	check(s.t, s.stop())
}

// Config returns the default settings, but without rate limits, with an empty database for each service.
func Config(t testing.TB) app.Config {
	t.Helper()
	config := app.Config{AdminKey: AdminKey, Public: app.Public{RateLimits: "off"}, Webhooks: webhookSettings()}
	check(t, kong.ApplyDefaults(&config))
	for _, url := range config.ByService() {
		*url = pgtest.Database(t)
	}
	return config
}

func start(t testing.TB, config app.Config, options []Option) *Shop {
	t.Helper()
	for _, option := range options {
		option(&config)
	}
	r, err := serve(config, slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})))
	check(t, err)
	t.Cleanup(func() { check(t, r.stop()) })
	return r.SeenBy(t)
}

func serve(config app.Config, logger *slog.Logger) (*replica, error) {
	shop, err := app.Open(context.Background(), config, logger)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, shop.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- shop.Serve(ctx, listener) }()
	r := &replica{App: shop, Config: config, URL: "http://" + listener.Addr().String(), transport: newTransport()}
	r.stop = sync.OnceValue(func() error {
		r.transport.CloseIdleConnections() // the server would wait for those that never carried a request
		cancel()
		return errors.Join(<-served, shop.Close())
	})
	return r, nil
}

// SeenBy returns the same shop for another test, such as a subtest.
func (r *replica) SeenBy(t testing.TB) *Shop {
	public := Client{t: t, url: r.URL, transport: r.transport}
	return &Shop{replica: r, t: t, Public: public, Admin: public.WithKey(r.Config.AdminKey)}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("shoptest: %v", err)
	}
}
