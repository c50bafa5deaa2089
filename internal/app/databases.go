package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"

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

// Validate names the first URL that is wrong.
func (d Databases) Validate() error {
	_, err := d.parseOwn()
	if err == nil && d.DatabaseURL != "" {
		_, err = parseURL("database-url", d.DatabaseURL)
	}
	return err
}

// parseOwn returns the databases that have a URL of their own. Two services in one would mix their logs.
func (d Databases) parseOwn() (map[string]*pgxpool.Config, error) {
	configs, users, urls := map[string]*pgxpool.Config{}, map[string]string{}, d.ByService()
	for _, service := range slices.Sorted(maps.Keys(urls)) {
		if *urls[service] == "" {
			continue
		}
		config, err := parseURL(service+"-database-url", *urls[service])
		if err != nil {
			return nil, err
		}
		c := config.ConnConfig
		place := fmt.Sprintf("%s:%d/%s", c.Host, c.Port, cmp.Or(c.Database, c.User))
		if other, taken := users[place]; taken {
			return nil, fmt.Errorf("%s-database-url and %s-database-url name one database, but each service needs its own", other, service)
		}
		configs[service], users[place] = config, service
	}
	return configs, nil
}

func parseURL(setting, url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return config, nil
}

// locate finds each service's database, and may create those that have no URL of their own.
func (d Databases) locate(ctx context.Context, create bool, logger *slog.Logger) (_ *located, err error) {
	l := &located{}
	if l.configs, err = d.parseOwn(); err != nil {
		return nil, err
	}
	shared := slices.DeleteFunc(slices.Sorted(maps.Keys(d.ByService())), func(service string) bool { return l.configs[service] != nil })
	if len(shared) == 0 {
		return l, nil
	}
	var server *pgxpool.Config
	if d.DatabaseURL != "" {
		server, err = parseURL("database-url", d.DatabaseURL)
	} else if l.private, err = d.startPrivate(ctx, logger); err == nil {
		server, err = parseAlone(l.private.URL())
	}
	if err == nil {
		err = l.onServer(ctx, server, shared, create)
	}
	if err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

// parseAlone reads a URL without the PG* variables, which are meant for some other server.
// pgx has no option for that and no URL overrides PGSERVICE, so they are set aside for a moment.
func parseAlone(url string) (*pgxpool.Config, error) {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") && os.Unsetenv(name) == nil {
			defer os.Setenv(name, value)
		}
	}
	return pgxpool.ParseConfig(url)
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

func (l *located) onServer(ctx context.Context, server *pgxpool.Config, services []string, create bool) error {
	conn, err := pgx.ConnectConfig(ctx, server.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, service := range services {
		own := server.Copy()
		own.ConnConfig.Database, l.configs[service] = "till_"+service, own
		if err := needDatabase(ctx, conn, own.ConnConfig.Database, create); err != nil {
			return err
		}
	}
	return nil
}

// needDatabase succeeds if the database is there afterwards, whichever process made it.
func needDatabase(ctx context.Context, conn *pgx.Conn, name string, create bool) error {
	exists := func() (found bool) {
		return conn.QueryRow(ctx, `SELECT true FROM pg_database WHERE datname = $1`, name).Scan(&found) == nil
	}
	if exists() {
		return nil
	}
	if !create {
		return fmt.Errorf("there is no shop here, as the database %s is missing; give the settings that \"till serve\" has", name)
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
