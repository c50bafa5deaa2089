package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/internal/localpg"
)

// located is the database of each service, by the service's name.
type located struct {
	configs map[string]*pgxpool.Config
	private *localpg.Server // nil unless it is used
}

// ByService returns the field that holds each service's own URL.
func (d *Databases) ByService() map[string]*string {
	return map[string]*string{
		"orders": &d.OrdersDatabaseURL, "inventory": &d.InventoryDatabaseURL, "wallet": &d.WalletDatabaseURL,
		"shipping": &d.ShippingDatabaseURL, "invoicing": &d.InvoicingDatabaseURL, "catalog": &d.CatalogDatabaseURL,
		"identity": &d.IdentityDatabaseURL,
	}
}

// locate finds each service's database, and creates those that have no URL of their own.
func (d Databases) locate(ctx context.Context, logger *slog.Logger) (_ *located, err error) {
	l := &located{configs: map[string]*pgxpool.Config{}}
	var shared []string
	for service, url := range d.ByService() {
		if *url == "" {
			shared = append(shared, service)
		} else if l.configs[service], err = pgxpool.ParseConfig(*url); err != nil {
			return nil, fmt.Errorf("%s-database-url: %w", service, err)
		}
	}
	if len(shared) == 0 {
		return l, nil
	}
	server := d.DatabaseURL
	if server == "" {
		if l.private, err = d.startPrivate(ctx, logger); err != nil {
			return nil, err
		}
		server = l.private.URL()
	}
	if err := l.create(ctx, server, shared); err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

func (d Databases) startPrivate(ctx context.Context, logger *slog.Logger) (_ *localpg.Server, err error) {
	dir := d.Data
	if dir == "" {
		if dir, err = localpg.DefaultDir(); err != nil {
			return nil, err
		}
	}
	logger.Info("using the private Postgres", "data", dir)
	return localpg.Start(ctx, localpg.Options{Dir: dir, Logger: logger})
}

func (l *located) create(ctx context.Context, server string, services []string) error {
	config, err := pgxpool.ParseConfig(server)
	if err != nil {
		return fmt.Errorf("database-url: %w", err)
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, service := range services {
		own := config.Copy()
		own.ConnConfig.Database, l.configs[service] = "till_"+service, own
		if err := createDatabase(ctx, conn, own.ConnConfig.Database); err != nil {
			return err
		}
	}
	return nil
}

// createDatabase succeeds if the database is there afterwards, whichever process made it.
func createDatabase(ctx context.Context, conn *pgx.Conn, name string) error {
	exists := func() (found bool) {
		return conn.QueryRow(ctx, `SELECT true FROM pg_database WHERE datname = $1`, name).Scan(&found) == nil
	}
	if exists() {
		return nil
	}
	if _, err := conn.Exec(ctx, `CREATE DATABASE `+name+` TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'`); err != nil && !exists() {
		return fmt.Errorf("creating the database %s: %w", name, err)
	}
	return nil
}

func (l *located) close() error {
	if l.private == nil {
		return nil
	}
	return l.private.Close()
}
