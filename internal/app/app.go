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

// An App is some or all of a shop's services on their databases. Only with the gateway is its Shop whole.
type App struct {
	api.Shop
	// Wrap, if it is set, lets [App.Serve] answer with further routes.
	Wrap func(http.Handler) http.Handler

	config  Config
	logs    *Logs
	logger  *slog.Logger
	metrics *metrics.Metrics
	answers []*eventstore.Relay           // those of the relays that lead to orders
	jobs    []func(context.Context) error // the background work
}

// Open migrates the databases that the process needs and connects the services. The caller must close the app.
func Open(ctx context.Context, config Config, logger *slog.Logger) (*App, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	a := &App{config: config, logger: logger, metrics: metrics.New(logger)}
	var err error
	if a.logs, err = openLogs(ctx, config.Databases, opening{create: true, layout: config.Layout, logger: logger, onCommit: a.metrics.OnCommit}); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{a.openOrders, a.shareCurrency, a.openNotifications, a.connect, a.openGateway} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, a.Close())
		}
	}
	for _, log := range a.logs.All {
		a.start(log.Name(), log.RunProjections)
	}
	return a, nil
}

// keeps reports whether the process has a service's parts: to run them, or for the gateway to call.
func (a *App) keeps(service string) bool { return a.config.runs(service) || a.config.Listens() }

// start adds to the background work, if the process runs the service.
func (a *App) start(service string, job func(context.Context)) {
	if a.config.runs(service) {
		a.jobs = append(a.jobs, func(ctx context.Context) error { job(ctx); return nil })
	}
}

func (a *App) openOrders(ctx context.Context) (err error) {
	if !a.keeps("orders") && !a.keeps("notifications") {
		return nil
	}
	a.Orders, err = orders.Open(ctx, a.logs.Orders, a.config.terms(), a.config.Currency)
	a.start("orders", func(ctx context.Context) { a.Orders.RunDeadlines(ctx, a.logger, a.answers) })
	return err
}

func (a *App) openNotifications(ctx context.Context) (err error) {
	if !a.keeps("notifications") {
		return nil
	}
	l := a.logs
	if a.Notifications, err = notifications.Open(ctx, l.databases.configs["notifications"], a.config.Webhooks, notifications.Sources{
		Orders: l.Orders, Shipping: l.Shipping, Customers: a.Orders.Customers, Bodies: a.WebhookBodies,
	}); err != nil {
		return fmt.Errorf("opening notifications: %w", err)
	}
	a.start("notifications", func(ctx context.Context) { a.Notifications.Run(ctx, a.logger) })
	return nil
}

// connect has the services hear each other.
func (a *App) connect(ctx context.Context) error {
	if err := a.forward(ctx); err != nil {
		return err
	}
	if a.config.overBroker() {
		return a.consume(ctx)
	}
	return a.relay(ctx)
}

func (a *App) openGateway(ctx context.Context) (err error) {
	l, config := a.logs, a.config
	if !config.Listens() {
		return nil
	}
	a.Inventory, a.Wallet, a.Shipping = inventory.New(l.Inventory), wallet.New(l.Wallet), shipping.New(l.Shipping)
	a.Invoicing, a.Catalog = invoicing.New(l.Invoicing), catalog.New(l.Catalog)
	l.OutsideShipping = config.OutsideShipping
	a.Logs, a.Audit, a.Metrics = l.All, l.Audit, a.metrics.Handler()
	a.Version, a.Currency, a.OrderLimit = Version(), config.Currency, config.OrderLimit
	if a.Identity, err = identity.Open(ctx, l.databases.configs["identity"], config.AdminKey); err != nil {
		return fmt.Errorf("opening identity: %w", err)
	}
	if err := a.face(config.Public); err != nil {
		return err
	}
	a.start(gateway, a.Accounts.Run)
	a.metrics.Watch(metrics.Shop{Logs: l.All, Subscriptions: a.Subscriptions(), Unsettled: a.Orders.Unsettled})
	return nil
}

// Work does the background work of the services that the process runs, until ctx ends.
func (a *App) Work(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, job := range a.jobs {
		group.Go(func() error { return job(ctx) })
	}
	<-ctx.Done()
	return group.Wait()
}

// Close lets go of the broker and the databases.
func (a *App) Close() (err error) {
	if a.Broker != nil {
		err = a.Broker.Close()
	}
	if a.Notifications != nil {
		a.Notifications.Close()
	}
	if a.Identity != nil {
		a.Identity.Close()
	}
	return errors.Join(err, a.RateLimits.Close(), a.logs.close())
}

// Version returns the release that this binary was built from.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
