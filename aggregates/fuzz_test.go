package aggregates_test

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"example.com/till/eventstore"
)

// Whatever a log holds, reading it gives an error or an event that is stored the same way from then on.
func FuzzStoredEvents(f *testing.F) {
	golden, err := os.ReadFile("testdata/events.golden")
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(string(golden)) {
		name, data, _ := strings.Cut(strings.TrimSpace(line), " ")
		f.Add(name, 1, []byte(data))
	}
	restore := func(name string, version int, data []byte) ([]byte, error) {
		event, err := (&eventstore.Record{Type: name, SchemaVersion: version, Data: data}).Decode(streams...)
		if err != nil {
			return nil, err
		}
		return json.Marshal(event)
	}
	f.Fuzz(func(t *testing.T, name string, version int, data []byte) {
		once, err := restore(name, version, data)
		if err != nil {
			return
		}
		if twice, err := restore(name, 1, once); err != nil || string(twice) != string(once) {
			t.Errorf("%s %s is stored as %s, then as %s: %v", name, data, once, twice, err)
		}
	})
}
