package value_test

import (
	"errors"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"example.com/till/aggregates/value"
)

func panics(f func()) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	f()
	return false
}

func times(a, b int64) *big.Int { return new(big.Int).Mul(big.NewInt(a), big.NewInt(b)) }

func TestAddIsExactOrPanics(t *testing.T) {
	numbers := rapid.OneOf(rapid.Int64(), rapid.SampledFrom([]int64{math.MinInt64, -1, 0, 1, math.MaxInt64}))
	rapid.Check(t, func(t *rapid.T) {
		a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
		want := new(big.Int).Add(big.NewInt(a), big.NewInt(b))
		var got value.Amount
		panicked := panics(func() { got = value.Add(value.Amount(a), value.Amount(b)) })
		if panicked == want.IsInt64() || !panicked && int64(got) != want.Int64() {
			t.Fatalf("got %d, panicked %v, want %v", got, panicked, want)
		}
	})
}

func TestCostAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		price    value.Price
		quantity value.Quantity
		want     value.Amount
		err      error
	}{
		{0, 1e16 - 1, 0, nil},
		{1, 1, 1, nil},
		{3333, 3 * value.Unit, 1_00, nil},
		{1e16 - 100, value.Unit, 1e14 - 1, nil},
		{1e16 - 99, value.Unit, 0, value.ErrTooLarge},
		{1e13, 1e12, 0, value.ErrTooLarge}, // fits 64 bits only without a sign
		{1e16 - 1, 1e16 - 1, 0, value.ErrTooLarge},
	} {
		if got, err := c.price.Cost(c.quantity); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%v at %v: got %v, %v, want %v, %v", c.quantity, c.price, got, err, c.want, c.err)
		}
	}
}

func TestCostIsTheExactProductRoundedUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		price, quantity := rapid.Int64Range(0, 1e16-1).Draw(t, "price"), rapid.Int64Range(0, 1e16-1).Draw(t, "quantity")
		want, rest := new(big.Int).QuoRem(times(price, quantity), big.NewInt(1e6), new(big.Int))
		want.Add(want, big.NewInt(int64(rest.Sign())))
		fits := want.Cmp(big.NewInt(1e14)) < 0
		if got, err := value.Price(price).Cost(value.Quantity(quantity)); fits != (err == nil) || fits && int64(got) != want.Int64() {
			t.Fatalf("got %d, %v, want %v", got, err, want)
		}
	})
}

func TestSplittingAPurchaseGainsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		price := value.Price(rapid.Int64Range(0, 1e9).Draw(t, "price"))
		cost := func(quantity int64) value.Amount {
			amount, err := price.Cost(value.Quantity(quantity))
			if err != nil {
				t.Fatal(err)
			}
			return amount
		}
		a, b := rapid.Int64Range(1, 1e9).Draw(t, "a"), rapid.Int64Range(1, 1e9).Draw(t, "b")
		if cost(a)+cost(b) < cost(a+b) {
			t.Fatalf("%v and %v apart, %v together", cost(a), cost(b), cost(a+b))
		}
	})
}

func TestAverageIsTheNearestPriceOrPanics(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		price, held := rapid.Int64Range(0, 1e16).Draw(t, "price"), rapid.Int64Range(0, 1e18).Draw(t, "held")
		paid, added := rapid.Int64Range(0, 1e14-1).Draw(t, "paid"), rapid.Int64Range(1, 1e16-1).Draw(t, "added")
		exact := new(big.Rat).SetFrac(new(big.Int).Add(times(price, held), times(paid, 1e6)), big.NewInt(held+added))
		want, _ := new(big.Int).SetString(exact.FloatString(0), 10)
		var got value.Price
		panicked := panics(func() {
			got = value.Price(price).Average(value.Quantity(held), value.Quantity(added), value.Amount(paid))
		})
		if panicked == want.IsInt64() || !panicked && int64(got) != want.Int64() {
			t.Fatalf("got %d, panicked %v, want %v", got, panicked, want)
		}
	})
}
