package bench

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/till/internal/tilltest"
)

func TestMain(m *testing.M) {
	if err := flag.Set("test.benchtime", "1x"); err != nil { // the sizes say how much a section does
		panic(err)
	}
	os.Exit(tilltest.Main(m))
}

// A section measures either on servers of its own, or on the shops that such sections share.
type section struct {
	name   string
	alone  func(*testing.B)
	shared func(b *testing.B, small, large *shop)
	grown  bool // the large shop must hold -orders, not only -events
}

// Those that are alone come first, when no large shop is being vacuumed beside them.
// On the shared shops, those that write the least come first.
var sections = []section{
	{name: "peers", alone: peers},
	{name: "library", alone: library},
	{name: "strain", alone: strain},
	{name: "brokers", alone: brokers},
	{name: "reads", shared: reads},
	{name: "operations", shared: operations},
	{name: "restart", shared: restart},
	{name: "writes", shared: writes},
	{name: "webhooks", shared: webhooks},
	{name: "import", shared: importing},
	{name: "endurance", shared: endurance, grown: true},
	{name: "console", shared: console, grown: true},
}

func BenchmarkTill(b *testing.B) {
	var small, large *shop
	for _, s := range chosen(b) {
		if s.shared != nil && large == nil {
			small, large = sharedShops(b)
		}
		if s.grown {
			large.growToOrders(*size.orders)
		}
		run(b, s.name, func(b *testing.B) {
			if s.alone != nil {
				s.alone(b)
			} else {
				s.shared(b, small.seenBy(b), large.seenBy(b))
			}
		})
	}
}

// run reports how long a part took, in place of a time per operation.
func run(b *testing.B, name string, part func(*testing.B)) {
	b.Run(name, func(b *testing.B) {
		part(b)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(b.Elapsed().Seconds(), "s")
	})
}

func chosen(b *testing.B) []section {
	var all []string
	for _, s := range sections {
		all = append(all, s.name)
	}
	wanted, unwanted := among(b, *only, all), among(b, *except, all)
	return slices.DeleteFunc(slices.Clone(sections), func(s section) bool {
		return len(wanted) > 0 && !slices.Contains(wanted, s.name) || slices.Contains(unwanted, s.name)
	})
}

// among splits a flag's list of names, which must all be known.
func among(b *testing.B, list string, known []string) []string {
	names := strings.Fields(strings.ReplaceAll(list, ",", " "))
	for _, name := range names {
		if !slices.Contains(known, name) {
			b.Fatalf("%q is not one of %s", name, strings.Join(known, ", "))
		}
	}
	return names
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func progress(format string, args ...any) { fmt.Printf("# "+format+"\n", args...) }
