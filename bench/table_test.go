package bench

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"text/tabwriter"

	"example.com/till/internal/load"
)

// newTable writes to standard output, because a benchmark's own log is cut after ten lines.
func newTable(header string) *tabwriter.Writer {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\n", header)
	return table
}

// A figure's name has its unit.
type figure struct {
	name  string
	value float64
	note  string
}

func rateOf(name string, r load.Result) figure {
	return figure{name + "/s", r.Rate(), fmt.Sprintf("median %.1f ms, 99%% %.1f ms", load.Milliseconds(r.Quantile(0.5)), load.Milliseconds(r.Quantile(0.99)))}
}

func printFigures(title string, figures ...figure) {
	table := newTable(title + "\t\t")
	defer table.Flush()
	for _, f := range figures {
		fmt.Fprintf(table, "%s\t%s\t%s\n", f.name, number(f.value), f.note)
	}
}

func printSideBySide(title string, small, large []figure) {
	table := newTable(title + "\tSMALL\tLARGE\tRATIO\tON SMALL\tON LARGE")
	defer table.Flush()
	for i, s := range small {
		l := large[i]
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", s.name, number(s.value), number(l.value), number(l.value/s.value), s.note, l.note)
	}
}

// onBoth takes the same figures on each shop, and prints them side by side.
func onBoth(title string, small, large *shop, measure func(*shop) []figure) {
	progress("%s: the small shop has %d events, and the large one %d", title, small.events(logs...), large.events(logs...))
	small.checkpoint()
	large.checkpoint()
	printSideBySide(title, measure(small), measure(large))
}

func number(value float64) string {
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0): // a ratio to nothing
		return "-"
	case value < 100:
		return strconv.FormatFloat(value, 'f', 2, 64)
	}
	return strconv.FormatFloat(value, 'f', 0, 64)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func verdict(met bool, target string) string {
	if met {
		return "meets " + target
	}
	return "MISSES " + target
}

func medianOfRounds(measure func(round int) float64) float64 {
	values := make([]float64, *size.rounds)
	for i := range values {
		values[i] = measure(i)
	}
	return median(values)
}
