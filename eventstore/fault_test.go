package eventstore_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

// writerModes prepare a new store for each of the two ways in which its next batch can be sent.
// Its first is decided under the log's lock; later ones are sent as one statement.
var writerModes = map[string]func(testing.TB, *eventstore.Store){
	"locked":     func(testing.TB, *eventstore.Store) {},
	"optimistic": func(t testing.TB, store *eventstore.Store) { decided(t, store, accounts, "ann") },
}

func awaitLockHolder(t testing.TB, store *eventstore.Store) {
	t.Helper()
	eventually(t, "a silent client holds a lock", func() bool {
		return value[bool](t, store, `SELECT EXISTS (SELECT FROM pg_locks JOIN pg_stat_activity USING (pid)
			WHERE locktype = 'advisory' AND granted AND datname = current_database() AND wait_event = 'ClientRead')`)
	})
}

func TestAnUnrelatedOpenTransactionHoldsNothingUp(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	bank, books := open(t, url, projecting(deposits)), open(t, pgtest.Database(t), named("books"))
	_, err := connect(t, url).Exec(t.Context(), `BEGIN; CREATE TABLE unrelated AS SELECT 1`)
	check(t, err)
	relay := newRelay(t, bank, books, book)
	run(t, relay)
	followed := follow(t, open(t, url), 1)
	do(t, bank, deposit("ann", 1))

	check(t, relay.Drain(patient(t)))
	equal(t, history(t, books), events(Deposited{"ann", 1, ""}))
	equal(t, positions(followed()), []int64{1})
	equal(t, total(t, bank, "ann"), 1)
}

func TestARetryAfterALostAnswerHasOneEffect(t *testing.T) {
	t.Parallel()
	once := func(tx *eventstore.Tx) eventstore.Decide {
		ann := accounts.Load(tx, "ann")
		return func() error {
			if ann.Version() == 0 {
				ann.Append(Deposited{"ann", 5, tripwire})
			}
			return nil
		}
	}
	for name, prepare := range writerModes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.Database(t)
			link := newProxy(t, url)
			store := open(t, url, link.route)
			prepare(t, store)
			link.arm(loseAnswer)
			is(t, store.Do(t.Context(), once), eventstore.ErrUnavailable)
			eventually(t, "the append has been committed", func() bool { return value[int](t, store, `SELECT count(*) FROM events`) == 1 })

			do(t, store, once, deposit("ann", 1))
			equal(t, history(t, store), events(Deposited{"ann", 5, tripwire}, Deposited{"ann", 1, ""}))
			equal(t, decided(t, store, accounts, "ann"), Account{6})
		})
	}
}

func TestAFrozenWriterIsEndedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		mode  string
		fault fault
	}{
		"while deciding":         {"locked", freezeBefore},
		"before its commit":      {"locked", freezeHalfway},
		"halfway through a send": {"optimistic", freezeHalfway},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.Database(t)
			link := newProxy(t, url)
			frozen, other := open(t, url, link.route), open(t, url)
			writerModes[c.mode](t, frozen)
			link.arm(c.fault)
			answer := make(chan error, 1)
			go func() { answer <- frozen.Do(t.Context(), appendTo(accounts, "ann", Deposited{"ann", 5, tripwire})) }()
			eventually(t, "the writer is frozen", link.struck)
			awaitLockHolder(t, other)

			do(t, other, deposit("ann", 1))
			err := <-answer
			is(t, err, eventstore.ErrUnavailable)
			says(t, err, "57P01") // ended by the other writer, not by its own timeout
			equal(t, history(t, other), events(Deposited{"ann", 1, ""}))
			equal(t, decided(t, frozen, accounts, "ann"), Account{1})
		})
	}
}

func TestALargeBatchIsStoredWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	large := appendTo(accounts, "ann", slices.Repeat(events(Deposited{"ann", 1, tripwire}), 500)...)
	for fault, stored := range map[fault]int{loseAnswer: 500, freezeHalfway: 0} {
		url := pgtest.Database(t)
		link := newProxy(t, url)
		struck, other := open(t, url, link.route), open(t, url)
		link.arm(fault)
		answer := make(chan error, 1)
		go func() { answer <- struck.Do(t.Context(), large) }()
		eventually(t, "the fault has struck", link.struck)

		do(t, other, deposit("ann", 1))
		is(t, <-answer, eventstore.ErrUnavailable)
		equal(t, decided(t, struck, accounts, "ann"), Account{stored + 1})
	}
}

func TestAFrozenWriterKeepsNoProcessFromStarting(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	bank := open(t, pgtest.Database(t))
	newRelay(t, bank, open(t, url, named("books")), book)
	_, err := connect(t, url).Exec(t.Context(), `BEGIN; SELECT take_lock('log'); UPDATE checkpoints SET revision = revision + 1`)
	check(t, err)

	_, err = eventstore.NewRelay(patient(t), bank, open(t, url, named("books")), eventstore.On(book))
	check(t, err)
}

func TestAnEventArrivesAfterTheListenerWasCut(t *testing.T) {
	t.Parallel()
	const listeners = `FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%' AND state = 'idle'`
	for name, interval := range map[string]time.Duration{"by polling": 50 * time.Millisecond, "by listening again": never} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.Database(t)
			follower, writer := open(t, url, pollEvery(interval)), open(t, url)
			followed := follow(t, follower, 2)
			do(t, writer, deposit("ann", 1))
			eventually(t, "both listen", func() bool { return value[int](t, writer, `SELECT count(*) `+listeners) == 2 })
			execute(t, writer, `SELECT pg_terminate_backend(pid, 10000) `+listeners)
			do(t, writer, deposit("ann", 1))

			equal(t, positions(followed()), []int64{1, 2})
		})
	}
}

func TestAnEventWithoutAWakeUpArrivesByPolling(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t), pollEvery(50*time.Millisecond))
	w := watch(t, store, "ann")
	execute(t, store, `INSERT INTO events VALUES (1, 1, now(), 1, 'account-ann', 'Deposited', '', '', '', '', sha256(''), '{"amount":3}')`)
	equal(t, w.Until(patient(t), Account{}, 0, atLeast(1)), Account{3})
}

func TestEveryCallReportsAnOutageAsUnavailable(t *testing.T) {
	t.Parallel()
	url, ctx := pgtest.Database(t), t.Context()
	link := newProxy(t, url)
	store := open(t, url, link.route, projecting(deposits))
	relay := newRelay(t, open(t, pgtest.Database(t), named("other")), store, book)
	link.setDown(true)
	failure := func(_ any, err error) error { return err }
	_, _, latest := accounts.Latest(ctx, store, "ann")
	for name, err := range map[string]error{
		"Do":             store.Do(ctx, deposit("ann", 1)),
		"Erase":          store.Erase(ctx, "ann"),
		"Latest":         latest,
		"Get":            failure(accounts.Get(ctx, store, "ann")),
		"Notes":          failure(accounts.Notes(ctx, store, "ann")),
		"Head":           failure(store.Head(ctx)),
		"ReadStream":     failure(store.ReadStream(ctx, "account-ann", 0, 1)),
		"PositionBefore": failure(store.PositionBefore(ctx, time.Now())),
		"Select":         failure(deposited(ctx, store, "ann")),
		"DeadLetters":    failure(relay.DeadLetters(ctx, 0, 1)),
		"Retry":          relay.Retry(ctx, 1),
	} {
		t.Run(name, func(t *testing.T) { is(t, err, eventstore.ErrUnavailable) })
	}
	link.setDown(false)
	eventually(t, "commands succeed again", func() bool { return store.Do(ctx, deposit("ann", 1)) == nil })
	equal(t, head(t, store), 1)
}

// restore takes a log back to a position, as an older backup would.
func restore(t testing.TB, url string, position int64) {
	t.Helper()
	conn := connect(t, url)
	_, unguarded := conn.Exec(t.Context(), `SET session_replication_role = replica`)
	_, err := conn.Exec(t.Context(), `DELETE FROM events WHERE position > $1`, position)
	check(t, unguarded, err)
}

func TestALogRestoredAloneRefusesCommands(t *testing.T) {
	t.Parallel()
	for name, since := range map[string][]eventstore.Command{"short": nil, "different": {deposit("bob", 1), deposit("bob", 1)}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.Database(t)
			bank, books := open(t, url), open(t, pgtest.Database(t), named("books"))
			do(t, bank, deposit("ann", 1), deposit("ann", 2))
			relay := newRelay(t, bank, books, book)
			stop := run(t, relay)
			check(t, relay.Drain(patient(t)))
			stop()
			bank.Close()
			restore(t, url, 1)

			bank = open(t, url)
			do(t, bank, since...)
			relay = newRelay(t, bank, books, book)
			err := bank.Do(t.Context(), deposit("ann", 1))
			is(t, err, eventstore.ErrUnavailable)
			says(t, err, "the bank log does not hold event 2 as books received it; it was probably restored alone")
			is(t, relay.Drain(t.Context()), bank.Halted())
			check(t, books.Halted())
		})
	}
}

func TestALogRestoredUnderARunningProcessRefusesCommands(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	store := open(t, url, pollEvery(never))
	do(t, store, deposit("ann", 1), deposit("ann", 2))
	restore(t, url, 1)

	says(t, store.Do(t.Context(), deposit("ann", 1)), "no longer holds event 2")
	equal(t, value[int](t, store, `SELECT count(*) FROM events`), 1)
}

// A stillness counts a store's polls since it last sent anything else.
type stillness struct{ polls atomic.Int64 }

func (s *stillness) trace(c *eventstore.Config) { c.Database.ConnConfig.Tracer = s }

func (s *stillness) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if query.SQL == eventstore.PollQuery {
		s.polls.Add(1)
	} else {
		s.polls.Store(0)
	}
	return ctx
}

func (s *stillness) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	s.polls.Store(0)
	return ctx
}

func (*stillness) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData)     {}
func (*stillness) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
func (*stillness) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)     {}

func TestAnIdleStoreOnlyPolls(t *testing.T) {
	t.Parallel()
	var atBank, atBooks stillness
	fast := pollEvery(50 * time.Millisecond)
	bank := open(t, pgtest.Database(t), fast, atBank.trace, projecting(deposits))
	books := open(t, pgtest.Database(t), fast, atBooks.trace, named("books"))
	background(t, bank.RunProjections)
	run(t, newRelay(t, bank, books, book))
	do(t, bank, deposit("ann", 1))
	eventually(t, "the deposit is booked", func() bool { return head(t, books) == 1 })
	do(t, bank, appendTo(accounts, "ann", Withdrawn{"ann", 1}))

	eventually(t, "both only poll, for longer than any timer", func() bool { return min(atBank.polls.Load(), atBooks.polls.Load()) > 40 })
	equal(t, value[int](t, books, `SELECT position FROM checkpoints`), 2)
	equal(t, value[int](t, bank, `SELECT position FROM projections`), 2)
}
