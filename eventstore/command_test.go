package eventstore_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

// stall keeps the store's writer busy until release is called, so that commands queue up.
func stall(t testing.TB, store *eventstore.Store) (release func()) {
	entered, released := make(chan struct{}), make(chan struct{})
	enter := sync.OnceFunc(func() { close(entered) })
	background(t, func(ctx context.Context) {
		_ = store.Do(ctx, func(*eventstore.Tx) eventstore.Decide {
			enter()
			<-released
			return nil
		})
	})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	<-entered
	return release
}

// enqueue puts a command into a stalled store's queue, and returns a function that awaits its answer.
func enqueue(ctx context.Context, t testing.TB, store *eventstore.Store, command eventstore.Command) func() error {
	t.Helper()
	answer, before := make(chan error, 1), eventstore.QueueLength(store)
	go func() { answer <- store.Do(ctx, command) }()
	eventually(t, "the command is queued", func() bool { return eventstore.QueueLength(store) > before })
	return func() error { return <-answer }
}

// inOneBatch has the writer take the commands at once, in order, and returns their answers.
func inOneBatch(t testing.TB, store *eventstore.Store, commands ...eventstore.Command) (errs []error) {
	t.Helper()
	release := stall(t, store)
	var answers []func() error
	for _, command := range commands {
		answers = append(answers, enqueue(t.Context(), t, store, command))
	}
	release()
	for _, answer := range answers {
		errs = append(errs, answer())
	}
	return errs
}

func rejectMemo(t testing.TB, store *eventstore.Store, memo string) {
	t.Helper()
	execute(t, store, fmt.Sprintf(`
		CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'vetoed'; END $$;
		CREATE TRIGGER veto BEFORE INSERT ON events FOR EACH ROW WHEN (new.data ->> 'memo' = '%s') EXECUTE FUNCTION veto()`, memo))
}

func TestACommandAppendsToSeveralStreams(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	do(t, open(t, url), deposit("ann", 10), transfer("ann", "bob", 3))

	other := open(t, url)
	equal(t, history(t, other), events(Deposited{"ann", 10, ""}, Withdrawn{"ann", 3}, Deposited{"bob", 3, ""}))
	states, err := accounts.Get(t.Context(), other, "bob", "nobody", "ann")
	check(t, err)
	equal(t, states, []Account{{3}, {0}, {7}})
	equal(t, read(t, other, eventstore.Query{})[2].Metadata, eventstore.Metadata{CorrelationID: "ann", Actor: "system"})
}

func TestABatchIsDecidedInOrderAndARefusalLeavesNothing(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	errs := inOneBatch(t, store, deposit("ann", 10), transfer("ann", "bob", 11), transfer("ann", "bob", 10), transfer("ann", "bob", 1))

	check(t, errs[0], errs[2])
	is(t, errs[1], errInsufficient)
	is(t, errs[3], errInsufficient)
	equal(t, history(t, store), events(Deposited{"ann", 10, ""}, Withdrawn{"ann", 10}, Deposited{"bob", 10, ""}))
	equal(t, decided(t, store, accounts, "bob"), Account{10})
	equal(t, value[int](t, store, `SELECT count(DISTINCT xmin::text) FROM events`), 1)
}

func TestOneOfTwentyWritersWinsAnExpectedVersion(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	stores := []*eventstore.Store{open(t, url), open(t, url), open(t, url), open(t, url)}
	var acknowledged []eventstore.Event
	for version := range int64(5) {
		for i, err := range together(20, func(i int) error { return stores[i%4].Do(t.Context(), depositAt(version, "ann", i)) }) {
			if err == nil {
				acknowledged = append(acknowledged, Deposited{"ann", i, ""})
			} else {
				is(t, err, errMoved)
			}
		}
		equal(t, len(acknowledged), int(version)+1)
	}
	equal(t, history(t, stores[0]), acknowledged)
}

type Raw struct{ Value jsontext.Value }

func (Raw) EventType() string { return "Raw" }

var documents = &eventstore.Aggregate[int]{
	Name: "document", Events: events(Raw{}), Evolve: func(n int, _ eventstore.Event) int { return n + 1 },
}

// after returns a command that deposits, and then does the other in the same decision.
func after(id string, amount int, other eventstore.Command) eventstore.Command {
	return func(tx *eventstore.Tx) eventstore.Decide {
		first, second := deposit(id, amount)(tx), other(tx)
		return func() error { return errors.Join(first(), second()) }
	}
}

func TestABadCommandFailsAlone(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	rejectMemo(t, store, "forbidden")
	fragile := &eventstore.Aggregate[int]{Name: "fragile", Events: accounts.Events, Evolve: func(int, eventstore.Event) int { panic("in Evolve") }}
	memo := func(text string) eventstore.Command { return appendTo(accounts, "bob", Deposited{Memo: text}) }
	for name, c := range map[string]struct {
		command eventstore.Command
		says    string
	}{
		"panic while naming":   {func(*eventstore.Tx) eventstore.Decide { panic("early") }, "panic: early"},
		"panic while deciding": {func(*eventstore.Tx) eventstore.Decide { return func() error { panic("late") } }, "panic: late"},
		"panic while evolving": {appendTo(fragile, "x", Deposited{}), "panic: in Evolve"},
		"NUL":                  {memo("a\x00b"), "NUL"},
		"invalid UTF-8":        {memo("a\xffb"), "UTF-8"},
		"half a surrogate":     {appendTo(documents, "x", Raw{[]byte(`"\ud800"`)}), "Raw cannot be stored"},
		"NUL in an id":         {deposit("a\x00b", 1), "NUL"},
		"long id":              {deposit(strings.Repeat("x", 2000), 1), "over the limit"},
		"NUL in a note":        {noting("bob", "bob", eventstore.Notes{"address": "a\x00b"}), "NUL"},
		"huge event":           {memo(strings.Repeat("x", 8<<20)), "over the limit"},
		"foreign event":        {appendTo(accounts, "bob", Raw{[]byte(`1`)}), "not among the Events"},
		"pointer to an event":  {appendTo(accounts, "bob", &Deposited{Amount: 1}), "not among the Events"},
		"rejected by Postgres": {memo("forbidden"), "vetoed"},
		"late load": {func(tx *eventstore.Tx) eventstore.Decide {
			return func() error { accounts.Load(tx, "bob"); return nil }
		}, "must be loaded before"},
	} {
		t.Run(name, func(t *testing.T) {
			before := head(t, store)
			errs := inOneBatch(t, store, deposit(name, 1), deposit(name, 2), after(name, 100, c.command), deposit(name, 4))

			check(t, errs[0], errs[1], errs[3])
			says(t, errs[2], c.says)
			equal(t, errors.Is(errs[2], eventstore.ErrUnavailable), false)
			equal(t, head(t, store), before+3)
			equal(t, decided(t, store, accounts, name), Account{7})
		})
	}
}

func TestBadMetadataFailsItsCommand(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	says(t, store.Do(eventstore.WithMetadata(t.Context(), eventstore.Metadata{RequestID: "\xff"}), deposit("ann", 1)), "request id")
	equal(t, head(t, store), 0)
}

func TestACancelledCommandIsWithdrawnFromTheQueue(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	release := stall(t, store)
	ctx, cancel := context.WithCancel(t.Context())
	withdrawn, kept := enqueue(ctx, t, store, deposit("ann", 1)), enqueue(t.Context(), t, store, deposit("ann", 2))
	cancel()
	release()

	is(t, withdrawn(), context.Canceled)
	check(t, kept())
	equal(t, history(t, store), events(Deposited{"ann", 2, ""}))
}

func TestAFullQueueTurnsCommandsAwayWithoutRunningThem(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	release := stall(t, store)
	answers := make(chan []error, 1)
	go func() {
		answers <- together(eventstore.MaxQueued, func(int) error { return store.Do(t.Context(), deposit("ann", 1)) })
	}()
	eventually(t, "the queue is full", func() bool { return eventstore.QueueLength(store) == eventstore.MaxQueued })

	is(t, store.Do(t.Context(), deposit("ann", 1)), eventstore.ErrOverloaded)
	release()
	check(t, <-answers...)
	equal(t, decided(t, store, accounts, "ann"), Account{eventstore.MaxQueued})
}

func TestCommandsBeyondAFullBatchGoIntoTheNext(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	heavy := appendTo(accounts, "ann", Deposited{Amount: 1, Memo: strings.Repeat("x", 4<<20)})
	check(t, inOneBatch(t, store, slices.Repeat([]eventstore.Command{heavy}, 3)...)...)

	equal(t, decided(t, store, accounts, "ann"), Account{3})
	equal(t, value[int](t, store, `SELECT count(DISTINCT xmin::text) FROM events`), 2)
	equal(t, len(history(t, store)), 3)
}

func TestAClosedStoreIsUnavailable(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	store.Close()
	for range eventstore.MaxQueued + 1 {
		is(t, store.Do(t.Context(), deposit("ann", 1)), eventstore.ErrUnavailable)
	}
}
