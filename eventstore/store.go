package eventstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/internal/database"
	"example.com/till/migrations"
)

var (
	// ErrUnavailable means that the database could not be reached in time. Try again.
	ErrUnavailable = errors.New("unavailable")
	// ErrOverloaded means that too many commands are waiting. This one was not run.
	ErrOverloaded = errors.New("too many commands are waiting")

	errClosed = fmt.Errorf("%w: the store is closed", ErrUnavailable)
)

// A HaltError means that the log has lost events that others acted on: it was restored
// without them. The store refuses commands, which would give the lost positions new meanings.
type HaltError struct{ Log, Cause string }

func (e *HaltError) Error() string {
	return fmt.Sprintf("the %s log %s; it was probably restored alone from an older backup: restore all databases from one backup, then restart",
		e.Log, e.Cause)
}

// Unwrap makes a HaltError an [ErrUnavailable].
func (*HaltError) Unwrap() error { return ErrUnavailable }

// Config describes a store. Name and Database are required.
type Config struct {
	// Name identifies the log to its consumers, and so must never change.
	Name string
	// Database is a result of [pgxpool.ParseConfig]. The store opens at most six connections.
	Database *pgxpool.Config
	// Projections are the read models that [Select] can query.
	Projections []*Projection
	// Visiting leaves a read model of another version as it is, instead of rebuilding it on opening.
	// It is for tools, which must not take a model away from the release that is serving.
	Visiting bool
	// CacheBytes roughly bounds the cache of aggregate states. The default is 32 MiB.
	CacheBytes int
	// PollInterval is the longest that a lost wake-up delays an event. The default is a second.
	PollInterval time.Duration
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// OnCommit, if set, hears each batch of events that this process has committed, for metrics and logs.
	// It holds up the writer, and must not keep the records.
	OnCommit func([]Committed)
}

const readConnections = 4 // beside the writer's and the listener's

// A Store is one log. It is safe for concurrent use.
type Store struct {
	home
	logger       *slog.Logger
	pollInterval time.Duration
	writer       *writer
	projectors   []*projector

	tail     tail
	watchers watchers
	pageSpan atomic.Int64
	halted   atomic.Pointer[HaltError]

	rebuilding sync.Mutex

	life    context.Context // of the background work
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open migrates the database and starts the store. The caller must close it.
func Open(ctx context.Context, config Config) (*Store, error) {
	s, err := newStore(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := s.prepare(ctx, !config.Visiting); err != nil {
		s.Close()
		return nil, fmt.Errorf("opening the %s log: %w", s.name, err)
	}
	waker := newWaker(s)
	for _, loop := range []func(context.Context){s.writer.run, s.poll, waker.notify, waker.listen, s.feedWatchers} {
		s.running.Go(func() { loop(s.life) })
	}
	return s, nil
}

func newStore(ctx context.Context, config Config) (*Store, error) {
	if config.Name == "" || config.Database == nil {
		return nil, errors.New("a store needs a Name and a Database")
	}
	readers, err := database.Pool(ctx, config.Database, readConnections)
	if err != nil {
		return nil, err
	}
	own, err := database.Pool(ctx, config.Database, 1)
	if err != nil {
		readers.Close()
		return nil, err
	}
	s := &Store{
		home: home{config.Name, readers}, logger: cmp.Or(config.Logger, slog.Default()).With("log", config.Name),
		pollInterval: cmp.Or(config.PollInterval, time.Second),
	}
	s.life, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.pageSpan.Store(maxPageSpan / 8)
	s.writer = &writer{
		store: s, pool: own, onCommit: config.OnCommit, cache: newCache(cmp.Or(config.CacheBytes, 32<<20)), streaks: streaks{}, stale: true,
		scratch:  newScratch(),
		commands: make(chan *ticket, maxQueued), deliveries: make(chan *ticket, maxQueued), stopped: make(chan struct{}),
	}
	for _, p := range config.Projections {
		s.projectors = append(s.projectors, newProjector(s, p))
	}
	return s, nil
}

func (s *Store) prepare(ctx context.Context, upgrade bool) error {
	if err := migrations.Store.Apply(ctx, s.pool); err != nil {
		return err
	}
	if err := s.claimName(ctx); err != nil {
		return err
	}
	for _, p := range s.projectors {
		err := p.install(ctx)
		if err == nil && upgrade {
			err = p.upgrade(ctx)
		}
		if err != nil {
			return fmt.Errorf("read model %s: %w", p.Name, err)
		}
	}
	var head logHead
	if err := head.scan(s.pool.QueryRow(ctx, selectHead, 0)); err != nil {
		return err
	}
	s.tail.see(head.Mark)
	s.writer.head, s.writer.headTime, s.watchers.position = head.Mark, head.at, head.Position
	return nil
}

// claimName keeps a mistaken URL from mixing two logs.
func (s *Store) claimName(ctx context.Context) error {
	if _, err := s.pool.Exec(ctx, `UPDATE log SET name = $1 WHERE name IS NULL`, s.name); err != nil {
		return err
	}
	var stored string
	err := s.pool.QueryRow(ctx, `SELECT name FROM log`).Scan(&stored)
	if err == nil && stored != s.name {
		err = fmt.Errorf("its database holds the %s log, and each log needs its own", stored)
	}
	return err
}

// Close stops the store. Commands that are still running fail with [ErrUnavailable].
func (s *Store) Close() {
	s.stop()
	s.running.Wait()
	s.writer.pool.Close()
	s.pool.Close()
}

// Name returns the name of the log.
func (s *Store) Name() string { return s.name }

// Conflicts counts the batches that this process had to decide again because another wrote first.
func (s *Store) Conflicts() int64 { return s.writer.conflicts.Load() }

// DB returns the store's pool, for plain tables in the same database.
func (s *Store) DB() *pgxpool.Pool { return s.pool }

// Halted returns a [*HaltError] if the store refuses commands, and otherwise nil.
func (s *Store) Halted() error {
	if halt := s.halted.Load(); halt != nil {
		return halt
	}
	return nil
}

func (s *Store) halt(cause string) error {
	if s.halted.CompareAndSwap(nil, &HaltError{s.name, cause}) {
		s.logger.Error("refusing all commands", "error", s.Halted())
	}
	return s.Halted()
}
