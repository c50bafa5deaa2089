package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/eventstore"
	"example.com/till/internal/load"
)

const (
	appenders = 256
	bulk      = 100 // events in each command that only fills a store
)

type deposited struct {
	Amount int `json:"amount"`
}

func (deposited) EventType() string { return "Deposited" }

var accounts = &eventstore.Aggregate[int]{
	Name:     "account",
	Events:   []eventstore.Event{deposited{}},
	Evolve:   func(balance int, e eventstore.Event) int { return balance + e.(deposited).Amount },
	Snapshot: 1,
}

// library measures the store in this process, with an aggregate that is none of Till's.
func library(b *testing.B) {
	s := newSite(b)
	againstPgbench(s)
	empty := newBank(s, "empty")
	small := empty.measure()
	empty.store.Close()

	full := newBank(s, "full")
	full.fill(*size.stream, func() string { return "long" })
	full.fill(*size.events-*size.stream, randomID)
	s.checkpoint()
	progress("LIBRARY: the small store is empty, and the large one has %d events", s.events(full.name))
	printSideBySide("LIBRARY", small, full.measure())
	printFigures("LONG STREAM", full.firstCommand("long"))
}

// A bank is a store in a database of its own.
type bank struct {
	site
	name  string
	store *eventstore.Store
}

func newBank(s site, name string) *bank {
	s.Exec("postgres", "CREATE DATABASE till_"+name)
	k := &bank{site: s, name: name}
	k.open()
	s.b.Cleanup(func() { k.store.Close() })
	return k
}

func (k *bank) open() {
	database, err := pgxpool.ParseConfig(k.DatabaseURL("till_" + k.name))
	check(k.b, err)
	k.store, err = eventstore.Open(k.b.Context(), eventstore.Config{Name: k.name, Database: database})
	check(k.b, err)
}

// deposit appends an event for each id, at the version that it has read.
func (k *bank) deposit(ids ...string) error {
	return k.store.Do(k.b.Context(), func(tx *eventstore.Tx) eventstore.Decide {
		streams := make([]eventstore.Stream[int], len(ids))
		for i, id := range ids {
			streams[i] = accounts.Load(tx, id)
		}
		return func() error {
			for _, stream := range streams {
				stream.Append(deposited{1})
			}
			return nil
		}
	})
}

func (k *bank) repeat(plan load.Plan, work func() error) load.Result {
	result, err := load.Repeat(k.b.Context(), plan, func(int, int) error { return work() })
	check(k.b, err)
	return result
}

// fill gives each id that it draws ten events.
func (k *bank) fill(events int, id func() string) {
	k.repeat(load.Plan{Clients: 32, Count: events / bulk}, func() error {
		var ids []string
		for len(ids) < bulk {
			ids = append(ids, slices.Repeat([]string{id()}, 10)...)
		}
		return k.deposit(ids...)
	})
}

func (k *bank) measure() []figure {
	fresh := rateOf("each to a new stream, events", k.append(randomID))
	old := value[[]string](k.site, k.name, `SELECT array_agg(substr(stream, length('account-') + 1)) FROM (
		SELECT stream FROM events WHERE version = 1 ORDER BY random() LIMIT 200000) sample`)
	return []figure{
		fresh,
		rateOf("to old streams, most not cached, events", k.append(func() string { return old[rand.N(len(old))] })),
		rateOf("all to one stream, events", k.append(func() string { return "hot" })),
		k.read(),
	}
}

func (k *bank) append(id func() string) load.Result {
	before := k.events(k.name)
	result := k.repeat(load.Plan{Clients: appenders, Duration: *size.duration}, func() error { return k.deposit(id()) })
	if stored := k.events(k.name) - before; stored != len(result.Each) {
		k.b.Fatalf("%d appends stored %d events", len(result.Each), stored)
	}
	return result
}

func (k *bank) read() figure {
	read := 0
	took := timed(func() {
		for records, err := range k.store.Read(k.b.Context(), eventstore.Query{}) {
			check(k.b, err)
			read += len(records)
		}
	})
	if stored := k.events(k.name); read != stored {
		k.b.Fatalf("read %d of %d events", read, stored)
	}
	return figure{name: "reading the whole log, events/s", value: float64(read) / took.Seconds()}
}

// firstCommand restarts Postgres and the store, with the stream as far from its last snapshot as it can be.
func (k *bank) firstCommand(id string) figure {
	k.repeat(load.Plan{Clients: 1, Count: 99}, func() error { return k.deposit(id) })
	k.store.Close()
	k.Restart()
	k.open()
	took := load.Milliseconds(timed(func() { check(k.b, k.deposit(id)) }))
	balance, version, err := accounts.Latest(k.b.Context(), k.store, id)
	if check(k.b, err); int64(balance) != version || balance < *size.stream {
		k.b.Fatalf("the balance is %d after %d deposits of 1", balance, version)
	}
	return figure{fmt.Sprintf("first command on %d events after a restart, ms", version-1), took, verdict(took <= 50, "50")}
}

// randomID is spread over the index, as a UUID would be.
func randomID() string { return strconv.FormatInt(rand.Int64(), 10) }
