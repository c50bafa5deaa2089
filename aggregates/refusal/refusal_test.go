package refusal_test

import (
	"testing"

	"example.com/till/aggregates/refusal"
)

func TestTheTextNamesTheFieldToBlame(t *testing.T) {
	for want, err := range map[string]error{
		"step: must be above 0": refusal.OfField(refusal.Invalid, "step", "must be above %d", 0),
		"there is no order o1":  refusal.New(refusal.NotFound, "there is no order %s", "o1"),
	} {
		if err.Error() != want {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}
