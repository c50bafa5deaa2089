package eventstore_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

// A counter is an office whose deposits come from outside.
type counter struct {
	office
	*eventstore.Intake
	t *testing.T
}

func newCounter(t *testing.T, url string) *counter {
	c := &counter{t: t}
	c.books = open(t, url, named("books"))
	c.limit.Store(9)
	var err error
	c.Intake, err = eventstore.NewIntake(t.Context(), "post", c.books, map[string][]eventstore.Reaction{"bank": {eventstore.On(c.book)}})
	check(t, err)
	c.relay = c.Relays()[0]
	return c
}

func slip(position int64, account string, amount int) *eventstore.Record {
	return &eventstore.Record{
		Position: position, Type: "Deposited", SchemaVersion: 1, Data: fmt.Appendf(nil, `{"account": %q, "amount": %d}`, account, amount),
		Metadata: eventstore.Metadata{CorrelationID: account}, RecordedAt: time.Now(),
	}
}

func (c *counter) hand(slips ...*eventstore.Record) error {
	return c.Deliver(c.t.Context(), map[string][]*eventstore.Record{"bank": slips})
}

func TestAnIntakeTakesEventsInAnyOrderAndMovesNoCheckpoint(t *testing.T) {
	t.Parallel()
	c := newCounter(t, pgtest.Database(t))
	check(t, c.hand(slip(7, "ann", 1), slip(8, "bob", 10), slip(9, "ann", 2)), c.hand(slip(3, "ann", 3), slip(0, "ann", 4)))
	equal(t, c.booked(t), []int{1, 2, 3, 4})
	equal(t, value[int](t, c.books, `SELECT max(position) FROM checkpoints`), 0)
	equal(t, read(t, c.books, eventstore.Query{})[0].Metadata.CausationID, "bank:7")
}

func TestAnIntakePassesOverWhatItsRelayHasDelivered(t *testing.T) {
	t.Parallel()
	c := newCounter(t, newOffice(t, deposit("ann", 1)).booksURL)
	check(t, c.hand(slip(1, "ann", 1), slip(2, "ann", 2)))
	equal(t, c.booked(t), []int{1, 2})
	equal(t, statusOf(t, c).Duplicates, 1)
}

func TestEventsWaitBehindADeadLetterThatAnotherProcessParked(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	first, second := newCounter(t, url), newCounter(t, url)
	check(t, second.hand(slip(1, "bob", 1)), first.hand(slip(2, "ann", 10)), second.hand(slip(3, "ann", 2), slip(4, "bob", 3)))
	equal(t, first.failures.Load(), 5)
	equal(t, first.booked(t), []int{1, 3})
	letters := deadLetters(t, second.relay)
	equal(t, []int{len(letters), letters[0].Waiting, int(statusOf(t, second).DeadLetters)}, []int{1, 1, 1})

	second.limit.Store(10)
	check(t, second.relay.Retry(t.Context(), letters[0].ID))
	equal(t, first.booked(t), []int{1, 3, 10, 2})
}

func TestAPausedIntakeTakesNothingInAnyProcess(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	c, operator := newCounter(t, url), newCounter(t, url)
	check(t, c.hand(slip(1, "ann", 1)), operator.SetPaused(t.Context(), true))
	is(t, c.hand(slip(2, "ann", 2)), eventstore.ErrPaused)
	equal(t, c.booked(t), []int{1})

	check(t, operator.SetPaused(t.Context(), false), c.hand(slip(2, "ann", 2)))
	equal(t, c.booked(t), []int{1, 2})
}

func TestAnIntakeRecordsOnlyABacklogAsBeingBehind(t *testing.T) {
	t.Parallel()
	c, late := newCounter(t, pgtest.Database(t)), slip(2, "ann", 2)
	fresh := slip(1, "ann", 1)
	fresh.RecordedAt, late.RecordedAt = time.Now().Add(time.Hour), time.Now().Add(-time.Hour)
	for behind, r := range []*eventstore.Record{fresh, late} {
		check(t, c.hand(r))
		equal(t, value[int](t, c.books, `SELECT count(behind_at) FROM checkpoints`), behind)
	}
}

func TestAStrayIsListedOnceAndCanBeRetriedOrDiscarded(t *testing.T) {
	t.Parallel()
	c, errGarbled := newCounter(t, pgtest.Database(t)), errors.New("garbled")
	strays := c.Strays()
	check(t, strays.Park([]byte(`"a"`), errGarbled), strays.Park([]byte(`"b"`), errGarbled), strays.Park([]byte(`"a"`), errGarbled))
	letters, err := strays.DeadLetters(t.Context(), 0, 10)
	check(t, err)
	equal(t, []any{len(letters), letters[0].Error, letters[0].Waiting}, []any{2, "garbled", 1})

	is(t, strays.Retry(t.Context(), letters[0].ID, func([]byte) (string, *eventstore.Record, error) { return "", nil, errGarbled }), eventstore.ErrFailedAgain)
	check(t, strays.Retry(t.Context(), letters[0].ID, func([]byte) (string, *eventstore.Record, error) { return "bank", slip(1, "ann", 1), nil }))
	check(t, strays.Discard(t.Context(), letters[1].ID))
	equal(t, c.booked(t), []int{1})
	equal(t, value[int](t, c.books, `SELECT count(*) FROM dead_letters`), 0)
}

func TestARecordThatCouldNotBeParkedFailsItsCheck(t *testing.T) {
	t.Parallel()
	garbled := slip(1, "ann", 1)
	garbled.Data = []byte("{")
	says(t, garbled.Check(), "not JSON")
	unstorable := slip(1, "ann", 1)
	unstorable.Metadata.CorrelationID = "\x00"
	says(t, unstorable.Check(), "NUL")
}
