// Package demo is a shop to try out and to break: it sells the chemical elements, keeps nothing, and runs drills.
// A drill causes its fault from outside, as an operator or an accident could, so no service has a switch for it.
package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"

	"github.com/alecthomas/kong"

	"example.com/till/internal/app"
)

// A Demo is a stocked shop on a private Postgres that lasts until Close.
type Demo struct {
	*shop
	drilling sync.Mutex // held for the whole of a drill, its cleaning up included
	runs     int
}

// Config returns the default settings, but open to all. With an empty adminKey it makes one.
func Config(adminKey string) app.Config {
	config := app.Config{
		AdminKey: cmp.Or(adminKey, "till_demo_"+rand.Text()),
		Public:   app.Public{Registration: "open", WelcomeCredit: 10_000_00, RateLimits: "off"},
	}
	if err := kong.ApplyDefaults(&config); err != nil {
		panic(err) // only a wrong tag could cause it
	}
	return config
}

// Open creates and stocks the shop. The caller must close it.
func Open(ctx context.Context, config app.Config, logger *slog.Logger) (*Demo, error) {
	s, err := createShop(ctx, config, logger)
	if err != nil {
		return nil, err
	}
	if err := s.stockElements(ctx); err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return &Demo{shop: s}, nil
}

// Serve answers with the storefront, the drills and all of Till's own routes until ctx ends.
func (d *Demo) Serve(ctx context.Context, listener net.Listener) error {
	d.url = "http://" + listener.Addr().String()
	d.app.Wrap = func(till http.Handler) http.Handler { return d.routes(ctx, till) }
	return d.app.Serve(ctx, listener)
}

// Close waits for a drill to clean up, stops Postgres and removes all data.
func (d *Demo) Close() error {
	d.drilling.Lock()
	defer d.drilling.Unlock()
	return d.remove()
}
