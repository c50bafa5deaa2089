package app

import (
	"context"
	"errors"
	"log/slog"

	"example.com/till/eventstore"
	"example.com/till/internal/audit"
	"example.com/till/internal/inspect"
	"example.com/till/migrations"
	"example.com/till/services/catalog"
	"example.com/till/services/identity"
	"example.com/till/services/inventory"
	"example.com/till/services/invoicing"
	"example.com/till/services/notifications"
	"example.com/till/services/orders"
	"example.com/till/services/shipping"
	"example.com/till/services/wallet"
)

// Logs are the services' stores, without the services.
type Logs struct {
	// OutsideShipping tells the audit of that setting.
	OutsideShipping bool

	Orders, Inventory, Wallet, Shipping, Invoicing, Catalog *eventstore.Store

	All       inspect.Logs
	databases *located
}

type logged struct {
	name        string
	store       **eventstore.Store
	aggregates  []eventstore.AnyAggregate
	projections []*eventstore.Projection
}

func (l *Logs) services() []logged {
	return []logged{
		{"orders", &l.Orders, orders.Aggregates, orders.Projections},
		{"inventory", &l.Inventory, inventory.Aggregates, inventory.Projections},
		{"wallet", &l.Wallet, wallet.Aggregates, wallet.Projections},
		{"shipping", &l.Shipping, shipping.Aggregates, shipping.Projections},
		{"invoicing", &l.Invoicing, invoicing.Aggregates, invoicing.Projections},
		{"catalog", &l.Catalog, catalog.Aggregates, catalog.Projections},
	}
}

// ReadModels returns the names of all read models.
func ReadModels() (names []string) {
	for _, service := range new(Logs).services() {
		for _, p := range service.projections {
			names = append(names, p.Name)
		}
	}
	return names
}

type opening struct {
	create   bool   // the databases that are missing
	layout   Layout // which says what is needed
	logger   *slog.Logger
	onCommit func(service string) func([]eventstore.Committed)
}

// openLogs finds the databases, and migrates and opens their stores. The caller must close them.
func openLogs(ctx context.Context, databases Databases, how opening) (_ *Logs, err error) {
	l := &Logs{}
	if l.databases, err = databases.locate(ctx, how.layout, how.create, how.logger); err != nil {
		return nil, err
	}
	for _, service := range l.services() {
		if !how.layout.needs(service.name) {
			continue
		}
		if err := l.open(ctx, service, how); err != nil {
			return nil, errors.Join(err, l.close())
		}
	}
	return l, nil
}

func (l *Logs) open(ctx context.Context, service logged, how opening) error {
	config := eventstore.Config{Name: service.name, Database: l.databases.configs[service.name], Projections: service.projections, Logger: how.logger}
	config.Visiting = !how.create || !how.layout.runs(service.name) && !how.layout.Listens()
	if how.onCommit != nil {
		config.OnCommit = how.onCommit(service.name)
	}
	store, err := eventstore.Open(ctx, config)
	if err != nil {
		return err
	}
	*service.store, l.All = store, append(l.All, inspect.Log{Store: store, Aggregates: service.aggregates})
	if tables, has := plainTables[service.name]; has {
		return tables.Apply(ctx, store.DB())
	}
	return nil
}

var plainTables = map[string]migrations.Set{"orders": migrations.Orders, "invoicing": migrations.Invoicing}

// named returns a service's store, or nil if it is not open.
func (l *Logs) named(service string) *eventstore.Store {
	log, _ := l.All.Named(service)
	return log.Store
}

// close closes the stores, and stops the private Postgres unless another process uses it.
func (l *Logs) close() error {
	for _, log := range l.All {
		log.Close()
	}
	return l.databases.close()
}

// withLogs opens the logs for as long as use runs.
func withLogs(ctx context.Context, databases Databases, how opening, use func(*Logs) error) error {
	l, err := openLogs(ctx, databases, how)
	if err != nil {
		return err
	}
	return errors.Join(use(l), l.close())
}

// Attach opens the logs of a shop that exists, for as long as use runs. It relays nothing.
func Attach(ctx context.Context, databases Databases, logger *slog.Logger, use func(*Logs) error) error {
	return withLogs(ctx, databases, opening{logger: logger}, use)
}

// Audit checks the books against the raw logs.
func (l *Logs) Audit(ctx context.Context) (audit.Report, error) {
	return audit.Run(ctx, audit.Databases{
		Orders: l.Orders.DB(), Inventory: l.Inventory.DB(), Wallet: l.Wallet.DB(),
		Shipping: l.Shipping.DB(), Invoicing: l.Invoicing.DB(), Catalog: l.Catalog.DB(),
		OutsideShipping: l.OutsideShipping,
	})
}

// Migrate brings every database up to date, and stores nothing of the shop's terms.
func Migrate(ctx context.Context, databases Databases, logger *slog.Logger) error {
	return withLogs(ctx, databases, opening{create: true, logger: logger}, func(l *Logs) error {
		people, err := identity.Open(ctx, l.databases.configs["identity"], "")
		if err != nil {
			return err
		}
		people.Close()
		return notifications.Migrate(ctx, l.databases.configs["notifications"])
	})
}
