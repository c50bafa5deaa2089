package inspect

import (
	"slices"
	"testing"
	"time"

	"example.com/till/eventstore"
)

func TestACauseComesFirstWhateverTheClocksSay(t *testing.T) {
	event := func(service string, position, second int64, cause string) Event {
		return Event{Service: service, Position: position, RecordedAt: time.Unix(second, 0), Metadata: eventstore.Metadata{CausationID: cause}}
	}
	var got []string
	for _, e := range merge([][]Event{
		{event("orders", 1, 50, ""), event("orders", 2, 51, "inventory:7")},
		{event("inventory", 7, 90, "orders:1"), event("inventory", 8, 90, "orders:1")},
		{event("wallet", 3, 10, "orders:2")},
		nil,
	}) {
		got = append(got, e.id())
	}
	if want := []string{"orders:1", "inventory:7", "orders:2", "wallet:3", "inventory:8"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
