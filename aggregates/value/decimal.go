// Package value holds Till's exact numbers and its ids. Numbers are scaled integers:
// nothing is rounded unless its name says so, and overflow is never silent.
package value

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/shopspring/decimal"
)

type (
	// An Amount is money, in cents.
	Amount int64
	// A Price is money for one unit, in ten-thousandths.
	Price int64
	// A Quantity is a number of units, in ten-thousandths.
	Quantity int64
)

// A Number is any of the three.
type Number interface {
	~int64
	scale() scale
}

// Unit is a quantity of one.
const Unit Quantity = 10_000

// A scale is how a kind of number is stored and written.
type scale struct {
	places, shown int
	one           int64
}

func (Amount) scale() scale   { return scale{places: 2, shown: 2, one: 100} }
func (Price) scale() scale    { return scale{places: 4, shown: 2, one: 10_000} }
func (Quantity) scale() scale { return scale{places: 4, shown: 0, one: 10_000} }

// ErrTooLarge means that a number is outside what Till takes.
var ErrTooLarge = errors.New("must be below 10^12")

// InRange reports whether n is below 10^12.
func InRange[N Number](n N) bool {
	limit := 1e12 * n.scale().one
	return -limit < int64(n) && int64(n) < limit
}

const maxDigits = 100

var plainDecimal = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?$`)

// Parse reads a decimal from outside, exactly. It must be in range, and have no more places
// than N, trailing zeros aside.
func Parse[N Number](text string) (N, error) {
	if len(text) > maxDigits || !plainDecimal.MatchString(text) {
		return 0, errors.New(`must be a decimal number such as "12.5"`)
	}
	d, err := decimal.NewFromString(text)
	if err != nil {
		return 0, err
	}
	places := N(0).scale().places
	if d = d.Shift(int32(places)); !d.IsInteger() {
		return 0, fmt.Errorf("must have at most %d decimal places", places)
	}
	if scaled := d.BigInt(); scaled.IsInt64() && InRange(N(scaled.Int64())) {
		return N(scaled.Int64()), nil
	}
	return 0, ErrTooLarge
}

// unformat reads what format wrote. That may be out of range: a refund can lift a balance past it.
func unformat[N Number](n *N, text []byte) error {
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	missing := (*n).scale().places - len(fraction)
	if missing >= 0 && len(bytes.TrimLeft(whole, "+-")) > 0 {
		scaled, err := strconv.ParseInt(string(whole)+string(fraction)+"0000"[:missing], 10, 64)
		if *n = N(scaled); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%q is not a decimal number with at most %d places", text, (*n).scale().places)
}

func format[N Number](text []byte, n N) []byte {
	s, size := n.scale(), uint64(n)
	if n < 0 {
		text, size = append(text, '-'), -size
	}
	text = strconv.AppendUint(text, size/uint64(s.one), 10)
	point := len(text)
	text = strconv.AppendUint(text, uint64(s.one)+size%uint64(s.one), 10) // a leading 1 keeps the zeros
	text[point] = '.'
	text = text[:max(len(bytes.TrimRight(text, "0")), point+1+s.shown)]
	return bytes.TrimSuffix(text, []byte("."))
}

func (a Amount) String() string   { return string(format(nil, a)) }
func (p Price) String() string    { return string(format(nil, p)) }
func (q Quantity) String() string { return string(format(nil, q)) }

// AppendText writes two places.
func (a Amount) AppendText(text []byte) ([]byte, error) { return format(text, a), nil }

// AppendText writes two to four places.
func (p Price) AppendText(text []byte) ([]byte, error) { return format(text, p), nil }

// AppendText writes no trailing zeros.
func (q Quantity) AppendText(text []byte) ([]byte, error) { return format(text, q), nil }

// MarshalText is for encoders that ignore AppendText and would write the scaled integer.
func (a Amount) MarshalText() ([]byte, error) { return a.AppendText(nil) }

// MarshalText writes what AppendText does.
func (p Price) MarshalText() ([]byte, error) { return p.AppendText(nil) }

// MarshalText writes what AppendText does.
func (q Quantity) MarshalText() ([]byte, error) { return q.AppendText(nil) }

// UnmarshalText reads a stored amount.
func (a *Amount) UnmarshalText(text []byte) error { return unformat(a, text) }

// UnmarshalText reads a stored price.
func (p *Price) UnmarshalText(text []byte) error { return unformat(p, text) }

// UnmarshalText reads a stored quantity.
func (q *Quantity) UnmarshalText(text []byte) error { return unformat(q, text) }
