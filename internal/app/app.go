// Package app is the one wiring of Till, for the command line and for tests alike.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"example.com/till/api"
	"example.com/till/eventstore"
	"example.com/till/internal/metrics"
	"example.com/till/services/catalog"
	"example.com/till/services/identity"
	"example.com/till/services/inventory"
	"example.com/till/services/invoicing"
	"example.com/till/services/notifications"
	"example.com/till/services/orders"
	"example.com/till/services/shipping"
	"example.com/till/services/wallet"
)

// An App is a shop's services on their databases.
type App struct {
	api.Shop
	// Wrap, if it is set, lets [App.Serve] answer with further routes.
	Wrap func(http.Handler) http.Handler

	logs    *Logs
	logger  *slog.Logger
	metrics *metrics.Metrics
	answers []*eventstore.Relay // those of the relays that lead to orders
}

// Open migrates the databases and connects the services. The caller must close the app.
func Open(ctx context.Context, config Config, logger *slog.Logger) (*App, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	a := &App{logger: logger, metrics: metrics.New(logger)}
	var err error
	if a.logs, err = openLogs(ctx, config.Databases, opening{create: true, logger: logger, onCommit: a.metrics.OnCommit}); err != nil {
		return nil, err
	}
	if err := a.wire(ctx, config); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *App) wire(ctx context.Context, config Config) (err error) {
	l := a.logs
	a.Shop = api.Shop{
		Inventory: inventory.New(l.Inventory), Wallet: wallet.New(l.Wallet), Shipping: shipping.New(l.Shipping),
		Invoicing: invoicing.New(l.Invoicing, config.Currency), Catalog: catalog.New(l.Catalog),
		Logs: l.All, Audit: l.Audit, Metrics: a.metrics.Handler(),
		Version: Version(), Currency: config.Currency, OrderLimit: config.OrderLimit,
	}
	if a.Orders, err = orders.Open(ctx, l.Orders, config.terms(), config.Currency); err != nil {
		return err
	}
	if a.Identity, err = identity.Open(ctx, l.databases.configs["identity"], config.AdminKey); err != nil {
		return fmt.Errorf("opening identity: %w", err)
	}
	if err := a.face(config.Public); err != nil {
		return err
	}
	if a.Notifications, err = notifications.Open(ctx, l.databases.configs["notifications"], config.Webhooks, notifications.Sources{
		Orders: l.Orders, Shipping: l.Shipping, Customers: a.Orders.Customers, Bodies: a.WebhookBodies,
	}); err != nil {
		return fmt.Errorf("opening notifications: %w", err)
	}
	if err := a.link(ctx); err != nil {
		return err
	}
	a.metrics.Watch(metrics.Shop{Logs: l.All, Subscriptions: a.Subscriptions(), Unsettled: a.Orders.Unsettled})
	return nil
}

// link makes a relay for each pair of services in which one hears the other.
func (a *App) link(ctx context.Context) error {
	l := a.logs
	for _, link := range []struct {
		source, consumer *eventstore.Store
		reactions        []eventstore.Reaction
	}{
		{l.Orders, l.Inventory, inventory.FromOrders},
		{l.Orders, l.Wallet, wallet.FromOrders},
		{l.Orders, l.Shipping, shipping.FromOrders},
		{l.Orders, l.Invoicing, a.Invoicing.FromOrders()},
		{l.Wallet, l.Inventory, inventory.FromWallet},
		{l.Wallet, l.Invoicing, invoicing.FromWallet},
		{l.Inventory, l.Orders, a.Orders.FromInventory()},
		{l.Wallet, l.Orders, a.Orders.FromWallet()},
		{l.Shipping, l.Orders, a.Orders.FromShipping()},
	} {
		relay, err := eventstore.NewRelay(ctx, link.source, link.consumer, link.reactions...)
		if err != nil {
			return err
		}
		if a.Relays = append(a.Relays, relay); link.consumer == l.Orders {
			a.answers = append(a.answers, relay)
		}
	}
	return nil
}

// work runs the relays, the read models, the deadlines and the webhooks until ctx ends.
func (a *App) work(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return eventstore.RunRelays(ctx, a.logger, a.Relays...) })
	group.Go(func() error {
		a.Orders.RunDeadlines(ctx, a.logger, a.answers)
		return nil
	})
	group.Go(func() error {
		a.Accounts.Run(ctx)
		return nil
	})
	group.Go(func() error {
		a.Notifications.Run(ctx, a.logger)
		return nil
	})
	for _, log := range a.Logs {
		group.Go(func() error {
			log.RunProjections(ctx)
			return nil
		})
	}
	return group.Wait()
}

// Close lets go of the databases.
func (a *App) Close() error {
	if a.Notifications != nil {
		a.Notifications.Close()
	}
	if a.Identity != nil {
		a.Identity.Close()
	}
	return errors.Join(a.RateLimits.Close(), a.logs.close())
}

// Version returns the release that this binary was built from.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
