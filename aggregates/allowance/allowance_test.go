package allowance_test

import (
	"testing"

	"example.com/till/aggregates/allowance"
	"example.com/till/internal/spec"
)

func TestReleasedUnitsCountNoLonger(t *testing.T) {
	given := spec.For(t, allowance.Events, allowance.Evolve)
	given(allowance.Used{Quantity: 2}, allowance.Used{Quantity: 3}).Is(allowance.Allowance{Used: 5})
	given(allowance.Used{Quantity: 2}, allowance.Used{Quantity: 3}, allowance.Restored{Quantity: 2}).Is(allowance.Allowance{Used: 3})
}
