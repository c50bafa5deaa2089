package app

import (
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

	"example.com/till/internal/database"
	"example.com/till/internal/localpg"
)

// located is the database of each service, by the service's name.
type located struct {
	configs map[string]*pgxpool.Config
	server  *pgxpool.Config // of the databases that have no URL of their own
	missing []string        // the services whose database is not on that server yet
	pooled  []string        // those that reach theirs through a pooler
	private *localpg.Server // nil unless it is used
}

// locate finds each database that the layout needs. It may create those that have no URL of their own,
// and otherwise requires them.
func (d Databases) locate(ctx context.Context, layout Layout, create bool, logger *slog.Logger) (*located, error) {
	l, err := d.survey(ctx, layout, logger)
	if err != nil {
		return nil, err
	}
	if create {
		err = l.provide(ctx)
	} else if len(l.missing) > 0 {
		err = fmt.Errorf("there is no shop here, as the database till_%s is missing; give the settings that \"till serve\" has", l.missing[0])
	}
	if err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

// survey finds out where each database is or would be, and changes none.
func (d Databases) survey(ctx context.Context, layout Layout, logger *slog.Logger) (_ *located, err error) {
	l := &located{}
	if l.configs, err = d.parseOwn(); err != nil {
		return nil, err
	}
	var shared []string
	for _, service := range slices.Sorted(maps.Keys(d.ByService())) {
		if !layout.needs(service) {
			delete(l.configs, service)
		} else if own := l.configs[service]; own == nil {
			shared = append(shared, service)
		} else if _, err := l.probe(ctx, own, service); err != nil {
			return nil, fmt.Errorf("%s-database-url: %w", service, err)
		}
	}
	if len(shared) == 0 {
		return l, nil
	}
	if d.DatabaseURL != "" {
		l.server, err = parseURL("database-url", d.DatabaseURL)
	} else if l.private, err = d.startPrivate(ctx, logger); err == nil {
		l.server, err = parseAlone(l.private.URL())
	}
	if err == nil {
		err = l.onServer(ctx, shared)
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

// probe adapts the services' config to what answers there, and returns the names of that server's databases.
func (l *located) probe(ctx context.Context, config *pgxpool.Config, services ...string) ([]string, error) {
	conn, err := database.Connect(ctx, config.ConnConfig)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	if pooled, err := database.Adapt(ctx, conn, config.ConnConfig); err != nil {
		return nil, err
	} else if pooled {
		l.pooled = append(l.pooled, services...)
	}
	rows, _ := conn.Query(ctx, `SELECT datname FROM pg_database`, pgx.QueryExecModeSimpleProtocol)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func (l *located) onServer(ctx context.Context, services []string) error {
	present, err := l.probe(ctx, l.server, services...)
	for _, service := range services {
		own := l.server.Copy()
		own.ConnConfig.Database, l.configs[service] = "till_"+service, own
		if !slices.Contains(present, own.ConnConfig.Database) {
			l.missing = append(l.missing, service)
		}
	}
	return err
}

// provide creates the missing databases, and readies those behind a pooler.
func (l *located) provide(ctx context.Context) error {
	for _, service := range l.missing {
		if err := l.create(ctx, l.configs[service].ConnConfig.Database); err != nil {
			return err
		}
	}
	for _, service := range l.pooled {
		if err := database.KeepSettings(ctx, l.configs[service].ConnConfig); err != nil {
			return fmt.Errorf("storing the settings of the %s database: %w", service, err)
		}
	}
	return nil
}

// create succeeds if the database is there afterwards, whichever process made it.
func (l *located) create(ctx context.Context, name string) error {
	conn, err := database.Connect(ctx, l.server.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, `CREATE DATABASE `+name+` TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'`)
	if err != nil && conn.QueryRow(ctx, `SELECT true FROM pg_database WHERE datname = $1`, name).Scan(nil) != nil {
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
