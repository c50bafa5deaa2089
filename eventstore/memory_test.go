package eventstore_test

import (
	"errors"
	"testing"
	"time"

	"example.com/till/eventstore"
)

func TestAMemoryKeepsAllOfACommandOrNone(t *testing.T) {
	var m eventstore.Memory
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	m.Advance(noon)
	m.Advance(noon.Add(-time.Hour))
	if err := errors.Join(m.Do(t.Context(), deposit("ann", 5)), m.Do(t.Context(), transfer("ann", "bob", 3))); err != nil {
		t.Fatal(err)
	}
	if err := m.Do(t.Context(), transfer("ann", "bob", 3)); !errors.Is(err, errInsufficient) {
		t.Fatalf("an overdraft gave %v", err)
	}
	if ann, bob := accounts.In(&m, "ann"), accounts.In(&m, "bob"); ann.Balance != 2 || bob.Balance != 3 {
		t.Errorf("ann has %d and bob %d, want 2 and 3", ann.Balance, bob.Balance)
	}
	facts := m.Take()
	if len(facts) != 3 || len(m.Take()) != 0 {
		t.Fatalf("took %d events, want 3, once", len(facts))
	}
	if f := facts[1]; f.Event != (Withdrawn{"ann", 3}) || f.Position != 2 || f.Version != 2 || !f.RecordedAt.Equal(noon) {
		t.Errorf("the second event is %+v", f.Record)
	}
}

func TestACloneOfAMemoryGoesItsOwnWay(t *testing.T) {
	var m eventstore.Memory
	reaction := eventstore.On(book)
	if reaction.To(Withdrawn{}) != nil {
		t.Error("a reaction to deposits answers a withdrawal")
	}
	booking := reaction.To(Deposited{Account: "ann", Amount: 5})
	first := m.Do(t.Context(), booking)
	clone := m.Clone()
	if err := errors.Join(first, clone.Do(t.Context(), booking), m.Do(t.Context(), deposit("ann", 1))); err != nil {
		t.Fatal(err)
	}
	if original, cloned := accounts.In(&m, "ann"), accounts.In(&clone, "ann"); original.Balance != 6 || cloned.Balance != 10 {
		t.Errorf("the original has %d and the clone %d, want 6 and 10", original.Balance, cloned.Balance)
	}
}
