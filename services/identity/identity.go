// Package identity knows customers and their keys. It keeps plain tables, because what it holds
// must be erasable. Nothing is cached: a revocation applies to the next request on every replica.
package identity

import (
	"context"
	"crypto/sha256"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/internal/database"
	"example.com/till/migrations"
)

const connections = 4

// A Service answers who a caller is.
type Service struct {
	pool      *pgxpool.Pool
	adminHash *hash // of the admin key in the settings, which replaces a made one

	keys      *lookup[hash, Caller]
	customers *lookup[string, bool]
	stop      context.CancelFunc
	running   sync.WaitGroup
}

type hash = [sha256.Size]byte

func hashOf(key string) hash { return sha256.Sum256([]byte(key)) }

// Open migrates the database and starts the service, which the caller must close.
// If adminKey is empty, the one from [Service.MakeAdminKey] applies.
func Open(ctx context.Context, config *pgxpool.Config, adminKey string) (*Service, error) {
	pool, err := database.Pool(ctx, config, connections)
	if err != nil {
		return nil, err
	}
	if err := migrations.Identity.Apply(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	s := &Service{pool: pool}
	if adminKey != "" {
		s.adminHash = new(hashOf(adminKey))
	}
	s.keys, s.customers = newLookup(s.findKeys), newLookup(s.findCustomers)
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.running.Go(func() { s.keys.run(ctx) })
	s.running.Go(func() { s.customers.run(ctx) })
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
