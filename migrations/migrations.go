// Package migrations holds the SQL that creates and upgrades Till's plain tables.
// Applying a set is idempotent, and safe while other processes do the same.
// Read models are not here: a projection owns its table.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed */*.sql
var files embed.FS

// A Set is one directory of migrations, with a version table of its own.
type Set string

// The sets. Store is shared by every database that has a log.
const (
	Store         Set = "store"
	Orders        Set = "orders"
	Invoicing     Set = "invoicing"
	Identity      Set = "identity"
	Notifications Set = "notifications"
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
	return goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), dir,
		goose.WithLocker(&locker{}), goose.WithTableName("migrations_"+string(s)), goose.WithDisableGlobalRegistry(true))
}

// A locker holds its lock in a transaction, on a second connection. Goose's own belongs
// to a session, so a pooler in transaction mode would hand it on to other clients.
type locker struct{ holder *sql.Tx }

func (l *locker) Lock(ctx context.Context, db *sql.DB) (err error) {
	if l.holder, err = db.BeginTx(context.WithoutCancel(ctx), nil); err != nil {
		return err
	}
	_, err = l.holder.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL lock_timeout = '5min';
		SELECT pg_advisory_xact_lock(1953066094, hashtext('migrations'))`)
	if err != nil {
		return errors.Join(fmt.Errorf("waiting for another process to finish migrating: %w", err), l.holder.Rollback())
	}
	return nil
}

func (l *locker) Unlock(context.Context, *sql.DB) error { return l.holder.Rollback() }
