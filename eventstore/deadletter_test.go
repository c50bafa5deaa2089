package eventstore_test

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

var errTooLarge = errors.New("too large\x00\xff") // with bytes that Postgres cannot store

// A clerk books deposits up to a limit, and fails on larger ones.
type clerk struct{ limit, failures atomic.Int64 }

func (c *clerk) book(tx *eventstore.Tx, e Deposited) eventstore.Decide {
	booking := book(tx, e)
	return func() error {
		if err := booking(); err != nil || int64(e.Amount) <= c.limit.Load() {
			return err
		}
		c.failures.Add(1)
		return errTooLarge
	}
}

type office struct {
	clerk
	bank, books *eventstore.Store
	booksURL    string
	relay       *eventstore.Relay
}

// newOffice relays the commands' events as one backlog, to a clerk whose limit is 9.
func newOffice(t testing.TB, backlog ...eventstore.Command) *office {
	t.Helper()
	o := &office{bank: open(t, pgtest.Database(t)), booksURL: pgtest.Database(t)}
	o.books = open(t, o.booksURL, named("books"))
	o.limit.Store(9)
	do(t, o.bank, backlog...)
	o.relay = newRelay(t, o.bank, o.books, o.book)
	run(t, o.relay)
	o.post(t)
	return o
}

func (o *office) post(t testing.TB, commands ...eventstore.Command) {
	t.Helper()
	do(t, o.bank, commands...)
	check(t, o.relay.Drain(patient(t)))
}

func (o *office) booked(t testing.TB) (amounts []int) {
	t.Helper()
	for _, event := range history(t, o.books) {
		amounts = append(amounts, event.(Deposited).Amount)
	}
	return amounts
}

func (o *office) onlyLetter(t testing.TB) eventstore.DeadLetter {
	t.Helper()
	letters := deadLetters(t, o.relay)
	equal(t, len(letters), 1)
	return letters[0]
}

func TestAnEventThatAlwaysFailsIsParkedAfterFiveTries(t *testing.T) {
	t.Parallel()
	o := newOffice(t, deposit("ann", 10))

	letter := o.onlyLetter(t)
	equal(t, o.failures.Load(), 5)
	equal(t, letter.Record, read(t, o.bank, eventstore.Query{})[0])
	equal(t, letter.Error, "too large\uFFFD\uFFFD")
	equal(t, o.booked(t), nil)
}

func TestADeadLetterHoldsItsCorrelationWhileOthersFlow(t *testing.T) {
	t.Parallel()
	o := newOffice(t, deposit("ann", 1), deposit("bob", 2), deposit("ann", 10), deposit("ann", 3), deposit("bob", 4))
	o.post(t, deposit("ann", 20), deposit("bob", 5), deposit("ann", 6))
	equal(t, o.booked(t), []int{1, 2, 4, 5})
	first := o.onlyLetter(t)
	equal(t, first.Waiting, 3)

	is(t, o.relay.Retry(t.Context(), first.ID+1), eventstore.ErrNoDeadLetter) // it must wait its turn
	is(t, o.relay.Retry(t.Context(), first.ID), errTooLarge)
	equal(t, o.onlyLetter(t), first)

	o.limit.Store(10)
	is(t, o.relay.Retry(t.Context(), first.ID), errTooLarge)
	equal(t, o.booked(t), []int{1, 2, 4, 5, 10, 3})
	second := o.onlyLetter(t)
	equal(t, second.Error, first.Error)
	equal(t, second.Waiting, 1)

	o.limit.Store(20)
	check(t, o.relay.Retry(t.Context(), second.ID))
	o.post(t, deposit("ann", 7))
	equal(t, o.booked(t), []int{1, 2, 4, 5, 10, 3, 20, 6, 7})
	is(t, o.relay.Retry(t.Context(), second.ID), eventstore.ErrNoDeadLetter)
}

func TestAnEventThatPostgresRejectsIsParked(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	rejectMemo(t, o.books, "forbidden")
	o.post(t, appendTo(accounts, "ann", Deposited{"ann", 1, ""}, Deposited{"ann", 2, "forbidden"}), deposit("bob", 3))

	equal(t, o.booked(t), []int{1, 3})
	says(t, errors.New(o.onlyLetter(t).Error), "vetoed")
}

func TestRetriesAtOnceAndNewEventsKeepTheOrder(t *testing.T) {
	t.Parallel()
	o := newOffice(t, deposit("ann", 10))
	for amount := range 20 {
		o.post(t, deposit("ann", amount%10))
	}
	id := o.onlyLetter(t).ID
	o.limit.Store(100)
	relays := []*eventstore.Relay{o.relay, o.relay, newRelay(t, o.bank, open(t, o.booksURL, named("books")), o.book)}
	errs := together(len(relays)+1, func(i int) (err error) {
		if i < len(relays) {
			return relays[i].Retry(t.Context(), id)
		}
		for amount := 11; amount < 40 && err == nil; amount++ {
			err = o.bank.Do(t.Context(), deposit("ann", amount))
		}
		return err
	})

	check(t, slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, eventstore.ErrNoDeadLetter) })...)
	o.post(t)
	equal(t, history(t, o.books), history(t, o.bank))
	equal(t, len(deadLetters(t, o.relay)), 0)
}

func TestARetryThatAnotherOvertookIsNoFailure(t *testing.T) {
	t.Parallel()
	o := newOffice(t, deposit("ann", 10))
	id := o.onlyLetter(t).ID
	slow := open(t, o.booksURL, named("books"))
	onlyOnce := newRelay(t, o.bank, slow, func(tx *eventstore.Tx, e Deposited) eventstore.Decide {
		return depositAt(0, e.Account, e.Amount)(tx)
	})
	release, answer := stall(t, slow), make(chan error, 1)
	go func() { answer <- onlyOnce.Retry(t.Context(), id) }()
	eventually(t, "the slow retry is queued", func() bool { return eventstore.QueuedDeliveries(slow) == 1 })
	o.limit.Store(10)
	check(t, o.relay.Retry(t.Context(), id))
	release()

	check(t, <-answer)
	equal(t, o.booked(t), []int{10})
}
