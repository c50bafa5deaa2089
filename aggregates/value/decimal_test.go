package value_test

import (
	"encoding/json"
	"flag"
	"math"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/till/aggregates/value"
)

// TestMain fixes the seed, so that every run is the same. Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestParseIsExact(t *testing.T) {
	for text, want := range map[string]value.Amount{
		"1": 1_00, "1.0": 1_00, "01": 1_00, "12.5": 12_50, "0.01": 1, "-0.01": -1, "-0": 0, "1.2300000": 1_23,
		"1e2": 100_00, "1E+2": 100_00, "125e-2": 1_25, "0e999": 0, "999999999999.99": 1e14 - 1,
	} {
		if got, err := value.Parse[value.Amount](text); got != want || err != nil {
			t.Errorf("%q: got %v, %v, want %v", text, got, err, want)
		}
	}
}

func TestParseSaysWhyItRefuses(t *testing.T) {
	for reason, texts := range map[string][]string{
		"at most 2 decimal places": {"0.001", "1.005", "1e-3", "1e-999", "1." + strings.Repeat("0", 90) + "1"},
		"below 10^12":              {"1000000000000", "-1000000000000", "1e12", "1e999", "184467440737095516.16"},
		"a decimal number": {
			"", " 1", "1\n", "+1", ".5", "1.", "1,5", "1_0", "0x10", "1/2", "NaN", "Inf", "１", "1e",
			"1e1000", "1e2147483647", "1e-2147483648", strings.Repeat("0", 101),
		},
	} {
		for _, text := range texts {
			if got, err := value.Parse[value.Amount](text); err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("%q: got %v, %v, want an error with %q", text, got, err, reason)
			}
		}
	}
}

func TestEachKindOfNumberHasItsPlaces(t *testing.T) {
	for number, want := range map[interface{ String() string }]string{
		value.Amount(0): "0.00", value.Amount(12_50): "12.50", value.Amount(-5): "-0.05", value.Amount(100_00): "100.00",
		value.Price(0): "0.00", value.Price(80_0000): "80.00", value.Price(1_2340): "1.234", value.Price(1): "0.0001",
		value.Quantity(0): "0", value.Quantity(100_0000): "100", value.Quantity(2500): "0.25", value.Quantity(-1): "-0.0001",
		value.Amount(math.MinInt64): "-92233720368547758.08",
	} {
		if got := number.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if got, err := json.Marshal(number); string(got) != `"`+want+`"` || err != nil {
			t.Errorf("encoding/json writes %s, %v, want the string %s", got, err, want)
		}
	}
}

func TestAnyStoredNumberIsReadBack(t *testing.T) {
	type numbers struct {
		A value.Amount
		P value.Price
		Q value.Quantity
	}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64().Draw(t, "n")
		written, read := numbers{value.Amount(n), value.Price(n), value.Quantity(n)}, numbers{}
		data, err := json.Marshal(written)
		if err == nil {
			err = json.Unmarshal(data, &read)
		}
		if read != written || err != nil {
			t.Fatalf("%s is read as %v, %v", data, read, err)
		}
	})
}

func TestADamagedStoredNumberIsAnError(t *testing.T) {
	for _, text := range []string{"", "x", "0.001", "92233720368547758.08", "1e2000000000", "1e-2000000000"} {
		var a value.Amount
		if err := a.UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q is read as %v", text, a)
		}
	}
}

func TestParseTakesExactlyWhatFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,14}(\.[0-9]{1,6})?(e-?[0-9])?`).Draw(t, "text")
		want := scaled(text, 10_000)
		fits := want.IsInt() && want.Num().CmpAbs(big.NewInt(1e16)) < 0
		if got, err := value.Parse[value.Quantity](text); fits != (err == nil) || fits && int64(got) != want.Num().Int64() {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

// The fuzzer also fails an input that hangs, as expanding a huge exponent would.
func FuzzParse(f *testing.F) {
	for _, text := range []string{"0", "-12.50", "0.00005", "999999999999.9999", "1e12", "5E-4", "1e999", "1e2147483647", "0e-999999999", "\x00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkParse[value.Amount](t, text, 100)
		checkParse[value.Price](t, text, 10_000)
		checkParse[value.Quantity](t, text, 10_000)
	})
}

func checkParse[N interface {
	value.Number
	String() string
}](t *testing.T, text string, one int64) {
	t.Helper()
	n, err := value.Parse[N](text)
	if err != nil {
		return
	}
	if scaled(text, one).Cmp(big.NewRat(int64(n), 1)) != 0 || !value.InRange(n) {
		t.Errorf("%q is read as %v", text, n)
	}
	if again, err := value.Parse[N](n.String()); again != n || err != nil {
		t.Errorf("%v is read back as %v, %v", n, again, err)
	}
}

func scaled(text string, one int64) *big.Rat {
	exact, _ := new(big.Rat).SetString(text)
	return exact.Mul(exact, big.NewRat(one, 1))
}
