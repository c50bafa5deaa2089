package value

import (
	"fmt"
	"math"
	"math/bits"
)

const perCent = 1_000_000 // units of a price times a quantity

// Add returns a+b. It panics on overflow, which fails the one command that caused it.
func Add[N Number](a, b N) N {
	sum := a + b
	if (sum > a) != (b > 0) {
		panic(fmt.Sprintf("%v + %v overflows", a, b))
	}
	return sum
}

// Cost returns what q costs at the price, rounded up to the cent so that splitting
// a purchase gains nothing. Neither may be negative.
func (p Price) Cost(q Quantity) (Amount, error) { return p.times(q, perCent-1) }

// Proceeds is Cost rounded down, so that splitting a sale or a return gains nothing.
func (p Price) Proceeds(q Quantity) (Amount, error) { return p.times(q, 0) }

func (p Price) times(q Quantity, rounding uint64) (Amount, error) {
	cents, ok := product(int64(p), int64(q)).plus(wide{low: rounding}).over(perCent)
	if !ok || !InRange(Amount(cents)) {
		return 0, ErrTooLarge
	}
	return Amount(cents), nil
}

// Average returns the cost of a unit, to the nearest ten-thousandth, when held units that
// cost p each are joined by added ones that cost paid together.
func (p Price) Average(held, added Quantity, paid Amount) Price {
	units := int64(Add(held, added))
	average, ok := product(int64(p), int64(held)).plus(product(int64(paid), perCent)).plus(wide{low: uint64(units / 2)}).over(units)
	if !ok {
		panic(fmt.Sprintf("the average cost of %v units overflows", Quantity(units)))
	}
	return Price(average)
}

// A wide is an unsigned 128-bit number.
type wide struct{ high, low uint64 }

func product(a, b int64) wide {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return wide{high, low}
}

func (w wide) plus(other wide) wide {
	low, carry := bits.Add64(w.low, other.low, 0)
	return wide{w.high + other.high + carry, low}
}

// over divides and rounds down. It reports false if the result is too large for an int64.
func (w wide) over(divisor int64) (int64, bool) {
	if w.high >= uint64(divisor) {
		return 0, false
	}
	quotient, _ := bits.Div64(w.high, w.low, uint64(divisor))
	return int64(quotient), quotient <= math.MaxInt64
}

// Same reports whether two optional numbers are both absent or equal.
func Same[N Number](a, b *N) bool { return a == b || a != nil && b != nil && *a == *b }
