// Package database opens Postgres pools the one way that Till uses them, and tells
// an outage, which passes, from a statement that Postgres will never accept.
package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Every query of ours has an index to use. Without these settings, a plan that was
// cached while its table was small goes on scanning the table once it is large.
const sessionSettings = `SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; SET plan_cache_mode = force_generic_plan;
	SET default_transaction_isolation = 'read committed'`

// glibc gives freed memory back to the kernel until the process has once freed a large block.
// Without this, a backend takes page faults for all the memory of every batch.
const keepMemory = `SELECT octet_length(repeat(' ', 2000000))`

const connectTimeout = 5 * time.Second

// Pool returns a pool of at most size connections. It connects on first use.
func Pool(ctx context.Context, config *pgxpool.Config, size int32) (*pgxpool.Pool, error) {
	config = config.Copy()
	config.MaxConns, config.MinConns, config.ConnConfig = size, 0, bounded(config.ConnConfig)
	config.BeforeConnect = func(_ context.Context, own *pgx.ConnConfig) error {
		// A pooler passes on what another client listened for, and pgx would keep all of it.
		own.OnNotification = func(*pgconn.PgConn, *pgconn.Notification) {}
		return nil
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		if err := RequireUTF8(conn); err != nil {
			return err
		}
		registerArrays(conn.TypeMap())
		_, err := conn.Exec(ctx, sessionSettings+";"+keepMemory)
		return err
	}
	return pgxpool.NewWithConfig(ctx, config)
}

// Connect returns a single connection, without the settings of a [Pool].
func Connect(ctx context.Context, config *pgx.ConnConfig) (*pgx.Conn, error) {
	return pgx.ConnectConfig(ctx, bounded(config))
}

func bounded(config *pgx.ConnConfig) *pgx.ConnConfig {
	config = config.Copy()
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	return config
}

// RequireUTF8 refuses a database that could not hold all text.
func RequireUTF8(conn *pgx.Conn) error {
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("database %s has the encoding %s, but UTF8 is required", conn.Config().Database, encoding)
	}
	return nil
}

// IsOutage reports whether err says that the database cannot be reached or cannot work just now.
func IsOutage(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return true
	}
	// Connection, read-only after a failover, rollback, resources, state, operator intervention, system.
	return hasClass(err, "08", "25", "40", "53", "55", "57", "58") || pgconn.SafeToRetry(err) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

// IsRejection reports whether Postgres refused a statement for the data in it.
func IsRejection(err error) bool {
	// Data, constraint, program limit, an exception raised by a trigger.
	return hasClass(err, "22", "23", "54", "P0")
}

func hasClass(err error, classes ...string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && len(failure.Code) >= 2 && slices.Contains(classes, failure.Code[:2])
}
