// Package migrations holds the SQL that creates and upgrades Till's plain tables.
// Applying a set is idempotent, and safe while other processes do the same.
// Read models are not here: a projection owns its table.
package migrations

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed */*.sql
var files embed.FS

// A Set is one directory of migrations, with a version table of its own.
type Set string

// The sets. Store is shared by every database that has a log.
const (
	Store    Set = "store"
	Orders   Set = "orders"
	Identity Set = "identity"
)

// Apply brings the database up to date. It refuses one that a later release has migrated.
func (s Set) Apply(ctx context.Context, pool *pgxpool.Pool) error {
	provider, err := s.provider(pool)
	if err != nil {
		return err
	}
	defer provider.Close()
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating %s tables: %w", s, err)
	}
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored > known {
		return fmt.Errorf("the %s tables are at version %d, but this release knows only %d: upgrade it", s, stored, known)
	}
	return err
}

func (s Set) provider(pool *pgxpool.Pool) (*goose.Provider, error) {
	dir, err := fs.Sub(files, string(s))
	if err != nil {
		return nil, err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), dir,
		goose.WithSessionLocker(locker), goose.WithTableName("migrations_"+string(s)), goose.WithDisableGlobalRegistry(true))
}
