// Package notifications sends webhooks as the Standard Webhooks specification has them. An endpoint
// hears, at least once, of every change after its registration, and a customer's only of their own orders.
// It keeps plain tables, in which the only personal detail is an endpoint's URL.
package notifications

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/eventstore"
	"example.com/till/internal/database"
	"example.com/till/migrations"
)

const (
	name        = "notifications"
	connections = 4
)

// Settings say where and when webhooks are sent. The tags make each field a flag and a variable.
type Settings struct {
	Allow   []Range       `placeholder:"CIDR" help:"Private address ranges that webhooks may reach, over HTTP too."`
	Retry   time.Duration `default:"5s" help:"The wait before a webhook's first retry. It doubles with each."`
	Timeout time.Duration `default:"15s" help:"How long a webhook's receiver has to answer."`
}

// Validate names the first setting that is wrong.
func (s Settings) Validate() error {
	if min(s.Retry, s.Timeout) < time.Millisecond {
		return errors.New("webhook-retry and webhook-timeout must be at least 1ms")
	}
	return nil
}

// Sources are what the service needs of the others.
type Sources struct {
	Orders, Shipping *eventstore.Store
	// Customers returns whose each order is.
	Customers func(ctx context.Context, orders ...string) ([]string, error)
	// Bodies returns the body of each message.
	Bodies func(context.Context, []Message) ([][]byte, error)
}

// A Service keeps endpoints and delivers to them.
type Service struct {
	pool     *pgxpool.Pool
	settings Settings
	sources  Sources
	guard    guard
	taps     []*eventstore.Tap
	queued   chan struct{} // tells the sender that this process has made something due
}

// Migrate only brings the database up to date.
func Migrate(ctx context.Context, config *pgxpool.Config) error {
	pool, err := database.Pool(ctx, config, connections)
	if err != nil {
		return err
	}
	defer pool.Close()
	return migrate(ctx, pool)
}

// The store's tables bring the checkpoints and the locks. The log among them stays empty.
func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	if err := migrations.Store.Apply(ctx, pool); err != nil {
		return err
	}
	return migrations.Notifications.Apply(ctx, pool)
}

// Open migrates the database and returns the service, which the caller must close.
func Open(ctx context.Context, config *pgxpool.Config, settings Settings, sources Sources) (*Service, error) {
	pool, err := database.Pool(ctx, config, connections)
	if err != nil {
		return nil, err
	}
	s := &Service{pool: pool, settings: settings, sources: sources, guard: newGuard(settings.Allow), queued: make(chan struct{}, 1)}
	if err = migrate(ctx, pool); err == nil {
		err = s.tap(ctx)
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	return s, nil
}

// Run queues, sends and prunes deliveries until ctx ends. Any number of processes may.
func (s *Service) Run(ctx context.Context, logger *slog.Logger) {
	var running sync.WaitGroup
	for _, tap := range s.taps {
		running.Go(func() { tap.Run(ctx) })
	}
	running.Go(func() { s.keepPruning(ctx, logger) })
	newSender(s, logger).run(ctx)
	running.Wait()
}

// Subscriptions returns what follows the logs for the service.
func (s *Service) Subscriptions() []eventstore.Subscription {
	return database.Column(s.taps, func(t **eventstore.Tap) eventstore.Subscription { return *t })
}

// Ping returns an error unless the database answers.
func (s *Service) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

// Close lets go of the database.
func (s *Service) Close() { s.pool.Close() }

// locked starts a transaction that changes rows. They all take one lock, so none can deadlock
// or claim what another has, and a process that freezes within one is cut off by the next.
func locked() *pgx.Batch {
	var queue pgx.Batch
	queue.Queue(`SELECT take_lock('webhooks')`)
	return &queue
}

// change runs one statement under the lock, and returns its rows.
func change[Row any](ctx context.Context, s *Service, sql string, args ...any) (found []Row, _ error) {
	queue := locked()
	collect(queue.Queue(sql, args...), &found)
	err := s.pool.SendBatch(ctx, queue).Close()
	return found, err
}

func collect[Row any](query *pgx.QueuedQuery, into *[]Row) {
	query.Query(func(rows pgx.Rows) (err error) {
		*into, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
		return err
	})
}

func (s *Service) wake() {
	select {
	case s.queued <- struct{}{}:
	default:
	}
}
