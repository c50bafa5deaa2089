package app

import (
	"context"
	"errors"
	"log/slog"

	"example.com/till/eventstore"
	"example.com/till/migrations"
	"example.com/till/services/catalog"
	"example.com/till/services/identity"
	"example.com/till/services/inventory"
	"example.com/till/services/invoicing"
	"example.com/till/services/orders"
	"example.com/till/services/shipping"
	"example.com/till/services/wallet"
)

// Logs are the services' stores, without the services.
type Logs struct {
	Orders, Inventory, Wallet, Shipping, Invoicing, Catalog *eventstore.Store

	All       []*eventstore.Store
	databases *located
}

// OpenLogs finds or creates the databases, and migrates and opens their stores. The caller must close them.
func OpenLogs(ctx context.Context, databases Databases, logger *slog.Logger) (_ *Logs, err error) {
	l := &Logs{}
	if l.databases, err = databases.locate(ctx, logger); err != nil {
		return nil, err
	}
	for _, service := range []struct {
		name        string
		store       **eventstore.Store
		projections []*eventstore.Projection
	}{
		{"orders", &l.Orders, orders.Projections},
		{"inventory", &l.Inventory, inventory.Projections},
		{"wallet", &l.Wallet, wallet.Projections},
		{"shipping", &l.Shipping, shipping.Projections},
		{"invoicing", &l.Invoicing, invoicing.Projections},
		{"catalog", &l.Catalog, catalog.Projections},
	} {
		*service.store, err = eventstore.Open(ctx, eventstore.Config{
			Name: service.name, Database: l.databases.configs[service.name], Projections: service.projections, Logger: logger,
		})
		if err != nil {
			return nil, errors.Join(err, l.Close())
		}
		l.All = append(l.All, *service.store)
	}
	if err := migrations.Orders.Apply(ctx, l.Orders.DB()); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Close closes the stores, and stops the private Postgres unless another process uses it.
func (l *Logs) Close() error {
	for _, store := range l.All {
		store.Close()
	}
	return l.databases.close()
}

// Migrate brings every database up to date, and stores nothing of the shop's terms.
func Migrate(ctx context.Context, databases Databases, logger *slog.Logger) (err error) {
	l, err := OpenLogs(ctx, databases, logger)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	people, err := identity.Open(ctx, l.databases.configs["identity"], "")
	if err == nil {
		people.Close()
	}
	return err
}
