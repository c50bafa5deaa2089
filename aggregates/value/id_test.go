package value_test

import (
	"strings"
	"testing"

	"example.com/till/aggregates/value"
)

func TestAnIDIsUpTo64PrintableCharacters(t *testing.T) {
	for _, id := range []string{"a", "Gold bar", "a/b-c%", "金", "🍺", strings.Repeat("é", 64)} {
		if err := value.CheckID(id); err != nil {
			t.Errorf("%q %v", id, err)
		}
	}
	for _, id := range []string{"", " ", " a", "a ", "a\tb", "a\x00", "a\u200b", "\xff", "\xed\xa0\x80", strings.Repeat("a", 65)} {
		if value.CheckID(id) == nil {
			t.Errorf("%q is accepted", id)
		}
	}
}

func TestPairKeepsTheNamesOfStoredStreams(t *testing.T) {
	if got, want := value.Pair("a-b%", "c-d%"), "a%2Db%25-c-d%"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPairNeverCollides(t *testing.T) {
	ids := map[string]bool{}
	pieces := []string{"", "-", "%", "2D", "25", "a"}
	for _, a := range pieces {
		for _, b := range pieces {
			for _, c := range pieces {
				ids[a+b+c] = true
			}
		}
	}
	seen := map[string][2]string{}
	for customer := range ids {
		for sku := range ids {
			pair := value.Pair(customer, sku)
			if other, taken := seen[pair]; taken {
				t.Fatalf("%q and %q both give %s", other, [2]string{customer, sku}, pair)
			}
			seen[pair] = [2]string{customer, sku}
		}
	}
}
