// Package identity knows customers, their accounts and all keys. It keeps plain tables, because what it
// holds must be erasable. Nothing is cached: a revocation applies to the next request on every replica.
package identity

import (
	"context"
	"crypto/sha256"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/internal/database"
	"example.com/till/migrations"
)

const connections = 4

// A Service answers who a caller is.
type Service struct {
	pool          *pgxpool.Pool
	adminHash     *hash // of the admin key in the settings, which replaces a made one
	sessionSecret []byte

	keys    *lookup[hash, Caller]
	epochs  *lookup[string, int64] // of customers' sessions, from 1
	stop    context.CancelFunc
	running sync.WaitGroup
}

type hash = [sha256.Size]byte

func hashOf(key string) hash { return sha256.Sum256([]byte(key)) }

// A querier is the pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
}

// Open migrates the database and starts the service, which the caller must close.
// If adminKey is empty, the one from [Service.MakeAdminKey] applies.
func Open(ctx context.Context, config *pgxpool.Config, adminKey string) (*Service, error) {
	pool, err := database.Pool(ctx, config, connections)
	if err != nil {
		return nil, err
	}
	s := &Service{pool: pool}
	if err = migrations.Identity.Apply(ctx, pool); err == nil {
		err = s.loadSessionSecret(ctx)
	}
	if err == nil && adminKey != "" {
		err = s.replaceAdminKey(ctx, adminKey)
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	s.keys, s.epochs = newLookup(s.findKeys), newLookup(s.findEpochs)
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.running.Go(func() { s.keys.run(ctx) })
	s.running.Go(func() { s.epochs.run(ctx) })
	return s, nil
}

// Close stops the service.
func (s *Service) Close() {
	s.stop()
	s.running.Wait()
	s.pool.Close()
}

// Ping returns an error unless the database answers.
func (s *Service) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }
