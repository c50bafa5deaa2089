package eventstore_test

import (
	"testing"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

// The reactions append nothing, so the head stays, and only the checkpoint can show the
// slow process that it was overtaken. A batch checks its first checkpoint apart from the others.
func TestACheckpointIsNotSetByAProcessThatWasOvertaken(t *testing.T) {
	t.Parallel()
	ignore := func(*eventstore.Tx, Deposited) eventstore.Decide { return func() error { return nil } }
	for overtaken, place := range []string{"first", "second"} {
		t.Run(place+" in its batch", func(t *testing.T) {
			t.Parallel()
			url := pgtest.Database(t)
			fast, slow := open(t, url, named("books")), open(t, url, named("books"))
			banks := []*eventstore.Store{open(t, pgtest.Database(t), named("north")), open(t, pgtest.Database(t), named("south"))}
			do(t, slow, deposit("bob", 1)) // a first batch takes the lock, and reads the checkpoints afresh
			release := stall(t, slow)
			for i, bank := range banks {
				do(t, bank, deposit("ann", 1))
				run(t, newRelay(t, bank, slow, ignore))
				eventually(t, "the slow process is delivering", func() bool { return eventstore.QueuedDeliveries(slow) == i+1 })
			}
			relay := newRelay(t, banks[overtaken], fast, ignore)
			run(t, relay)
			check(t, relay.Drain(patient(t)))
			release()

			eventually(t, "the batch is stored", func() bool { return value[int](t, fast, `SELECT min(position) FROM checkpoints`) == 1 })
			equal(t, value[int](t, fast, `SELECT duplicates FROM checkpoints WHERE name = $1`, relay.Name()), 1)
		})
	}
}
