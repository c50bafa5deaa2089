package eventstore_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
	"example.com/till/migrations"
)

// A roll is a plain table, in a database of its own, that lists the bank's deposits.
type roll struct {
	t        *testing.T
	db       *pgxpool.Pool
	unwanted atomic.Bool
}

func newRoll(t *testing.T) *roll {
	db, err := pgxpool.New(t.Context(), pgtest.Database(t))
	check(t, err)
	t.Cleanup(db.Close)
	check(t, migrations.Store.Apply(t.Context(), db))
	_, err = db.Exec(t.Context(), `CREATE TABLE roll (n serial, amount integer)`)
	check(t, err)
	return &roll{t: t, db: db}
}

func (r *roll) tap(bank *eventstore.Store) *eventstore.Tap {
	tap, err := eventstore.NewTap(r.t.Context(), bank, eventstore.Sink{
		Name: "roll", DB: r.db, Events: events(Deposited{}), Applied: func() {},
		Wanted: func(context.Context) (bool, error) { return !r.unwanted.Load(), nil },
		Apply: func(_ context.Context, queue *pgx.Batch, facts []eventstore.Fact) error {
			for _, f := range facts {
				queue.Queue(`INSERT INTO roll (amount) VALUES ($1)`, f.Event.(Deposited).Amount)
			}
			return nil
		},
	})
	check(r.t, err)
	return tap
}

// drained returns the amounts once the tap has reached the head.
func (r *roll) drained(tap *eventstore.Tap) (amounts []int) {
	r.t.Helper()
	eventually(r.t, "the tap has no lag", func() bool {
		status, err := tap.Status(r.t.Context())
		return err == nil && status.Lag == 0
	})
	check(r.t, r.db.QueryRow(r.t.Context(), `SELECT array_agg(amount ORDER BY n) FROM roll`).Scan(&amounts))
	return amounts
}

func TestATapInSeveralProcessesAppliesEachEventOnceAndInOrder(t *testing.T) {
	url, roll := pgtest.Database(t), newRoll(t)
	banks := []*eventstore.Store{open(t, url), open(t, url)}
	for i := range 6 {
		background(t, roll.tap(banks[i%2]).Run)
	}
	var want []int
	for amount := range 200 {
		do(t, banks[amount%2], deposit("ada", amount), appendTo(accounts, "ada", Withdrawn{}))
		want = append(want, amount)
	}
	equal(t, roll.drained(roll.tap(banks[0])), want)
}

func TestATapPassesOverWhatIsUnwantedWithoutDecodingIt(t *testing.T) {
	url, roll := pgtest.Database(t), newRoll(t)
	do(t, open(t, url), appendTo(&eventstore.Aggregate[int]{Name: "odd", Events: events(oddDeposit{}), Evolve: func(n int, _ eventstore.Event) int { return n }},
		"ada", oddDeposit{"many"}))
	bank := open(t, url)
	roll.unwanted.Store(true)
	tap := roll.tap(bank)
	background(t, tap.Run)
	equal(t, roll.drained(tap), nil)

	roll.unwanted.Store(false)
	do(t, bank, deposit("ada", 2))
	equal(t, roll.drained(tap), []int{2})
}

// An oddDeposit cannot be read as a Deposited.
type oddDeposit struct {
	Amount string `json:"amount"`
}

func (oddDeposit) EventType() string { return "Deposited" }

func TestATapGoesOnWhenAFrozenProcessHoldsItsCheckpoint(t *testing.T) {
	t.Parallel()
	bank, roll := open(t, pgtest.Database(t)), newRoll(t)
	tap := roll.tap(bank)
	frozen := connect(t, roll.db.Config().ConnString())
	_, err := frozen.Exec(t.Context(), `BEGIN; SELECT take_lock('log'); UPDATE checkpoints SET position = 1; INSERT INTO roll (amount) VALUES (7)`)
	check(t, err)
	do(t, bank, deposit("ada", 7))
	background(t, tap.Run)
	equal(t, roll.drained(tap), []int{7})
	if _, err := frozen.Exec(t.Context(), `COMMIT`); err == nil {
		t.Fatal("the thawed process could commit")
	}
}

func TestATapHaltsALogThatFallsShortOfItsCheckpoint(t *testing.T) {
	bank, roll := open(t, pgtest.Database(t)), newRoll(t)
	do(t, bank, deposit("ada", 1))
	tap := roll.tap(bank)
	background(t, tap.Run)
	roll.drained(tap)

	restored := open(t, pgtest.Database(t))
	roll.tap(restored)
	says(t, restored.Halted(), "does not hold event 1 as roll received it")
}
