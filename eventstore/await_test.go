package eventstore_test

import (
	"testing"

	"example.com/till/internal/pgtest"
)

func TestAwaitGivesTheStateThatIsDoneOrAfterItsWaitTheLatest(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	do(t, store, deposit("ann", 1))
	latest, err := accounts.Await(patient(t), store, "ann", 0, atLeast(3))
	check(t, err)
	equal(t, latest, Account{1})

	var done Account
	check(t, together(2, func(i int) (err error) {
		if i == 0 {
			return store.Do(t.Context(), deposit("ann", 2))
		}
		done, err = accounts.Await(patient(t), store, "ann", never, atLeast(3))
		return err
	})...)
	equal(t, done, Account{3})
}
