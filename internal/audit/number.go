package audit

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// A number is an amount, a price or a quantity, in ten-thousandths.
type number int64

const (
	places = 4
	zeros  = "0000"
)

// UnmarshalText reads a plain decimal.
func (n *number) UnmarshalText(text []byte) error {
	whole, fraction, _ := strings.Cut(string(text), ".")
	if len(fraction) <= places && strings.Trim(whole, "+-") != "" {
		if scaled, err := strconv.ParseInt(whole+fraction+zeros[len(fraction):], 10, 64); err == nil {
			*n = number(scaled)
			return nil
		}
	}
	return fmt.Errorf("%.40q is not a decimal of at most %d places", text, places)
}

// String writes no trailing zeros, like trim_scale in Postgres.
func (n number) String() string {
	digits, sign := strconv.FormatInt(int64(n), 10), ""
	if n < 0 {
		digits, sign = digits[1:], "-"
	}
	if len(digits) <= places {
		digits = "0" + zeros[len(digits):] + digits
	}
	point := len(digits) - places
	return strings.TrimSuffix(sign+digits[:point]+"."+strings.TrimRight(digits[point:], "0"), ".")
}

// isProceeds reports whether n is the price times the quantity, rounded down to the cent.
func (n number) isProceeds(price, quantity number) bool {
	return price.exact().Mul(quantity.exact()).RoundFloor(2).Equal(n.exact())
}

func (n number) exact() decimal.Decimal { return decimal.New(int64(n), -places) }

// A sum adds up numbers without limit, as the house's accounts do.
type sum struct{ decimal.Decimal }

func (s sum) plus(n number) sum { return sum{s.Add(n.exact())} }
