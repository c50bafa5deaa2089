package eventstore_test

import (
	"testing"

	"example.com/till/eventstore"
)

func TestARuleSeesItsStreamAndAppendsOnlyIfItDoesNotRefuse(t *testing.T) {
	var m eventstore.Memory
	double := func(refusal error) eventstore.Command {
		return accounts.Command("ann", func(a Account) ([]eventstore.Event, error) {
			return events(Deposited{Account: "ann", Amount: a.Balance}), refusal
		})
	}
	check(t, m.Do(t.Context(), deposit("ann", 5)), m.Do(t.Context(), double(nil)))
	is(t, m.Do(t.Context(), double(errInsufficient)), errInsufficient)
	equal(t, accounts.In(&m, "ann"), Account{10})
}
