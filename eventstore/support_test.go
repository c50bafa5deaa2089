package eventstore_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/goleak"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

const (
	patience = 30 * time.Second // for a condition that must come about
	never    = time.Hour        // as a poll interval
)

func TestMain(m *testing.M) {
	code := pgtest.Main(m)
	if err := goleak.Find(); err != nil && code == 0 {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

type option = func(*eventstore.Config)

func named(name string) option         { return func(c *eventstore.Config) { c.Name = name } }
func pollEvery(d time.Duration) option { return func(c *eventstore.Config) { c.PollInterval = d } }

func projecting(projections ...*eventstore.Projection) option {
	return func(c *eventstore.Config) { c.Projections = projections }
}

func configure(t testing.TB, url string, options ...option) eventstore.Config {
	t.Helper()
	database, err := pgxpool.ParseConfig(url)
	check(t, err)
	config := eventstore.Config{Name: "bank", Database: database, Logger: slog.New(slog.DiscardHandler)}
	for _, apply := range options {
		apply(&config)
	}
	return config
}

// open returns a store. Several on one database stand for several processes.
func open(t testing.TB, url string, options ...option) *eventstore.Store {
	t.Helper()
	store, err := eventstore.Open(t.Context(), configure(t, url, options...))
	check(t, err)
	t.Cleanup(store.Close)
	return store
}

func connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// background runs work until the test ends or stop is called.
func background(t testing.TB, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

// together calls work n times at once, and returns the errors in order.
func together(n int, work func(i int) error) []error {
	errs := make([]error, n)
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() { errs[i] = work(i) })
	}
	running.Wait()
	return errs
}

func patient(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.After(patience)
	for tick := time.Tick(5 * time.Millisecond); !holds(); {
		select {
		case <-tick:
		case <-deadline:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func do(t testing.TB, store *eventstore.Store, commands ...eventstore.Command) {
	t.Helper()
	for _, command := range commands {
		check(t, store.Do(t.Context(), command))
	}
}

func read(t testing.TB, store *eventstore.Store, q eventstore.Query) (all []eventstore.Record) {
	t.Helper()
	for records, err := range store.Read(t.Context(), q) {
		check(t, err)
		all = append(all, records...)
	}
	return all
}

// history returns the events in the store's log.
func history(t testing.TB, store *eventstore.Store) (events []eventstore.Event) {
	t.Helper()
	for _, r := range read(t, store, eventstore.Query{}) {
		event, err := r.Decode(accounts.Events...)
		check(t, err)
		events = append(events, event)
	}
	return events
}

func events(all ...eventstore.Event) []eventstore.Event { return all }

func head(t testing.TB, store *eventstore.Store) int64 {
	t.Helper()
	position, err := store.Head(t.Context())
	check(t, err)
	return position
}

// decided returns the state that a decision sees, which may come from the writer's cache.
func decided[S any](t testing.TB, store *eventstore.Store, aggregate *eventstore.Aggregate[S], id string) (state S) {
	t.Helper()
	do(t, store, func(tx *eventstore.Tx) eventstore.Decide {
		stream := aggregate.Load(tx, id)
		return func() error { state = stream.State(); return nil }
	})
	return state
}

func execute(t testing.TB, store *eventstore.Store, sql string, args ...any) {
	t.Helper()
	_, err := store.DB().Exec(t.Context(), sql, args...)
	check(t, err)
}

func value[V any](t testing.TB, store *eventstore.Store, sql string, args ...any) (v V) {
	t.Helper()
	check(t, store.DB().QueryRow(t.Context(), sql, args...).Scan(&v))
	return v
}

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func equal[V any](t testing.TB, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(eventstore.Record{})); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func says(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want one that says %q", err, want)
	}
}
