package bench

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

var consoleRound = flag.Int("console-round", 40_000, "how many orders BenchmarkConsole places in each round of checkout")

const (
	mostConsoleCost = 0.05
	consolePoll     = 2 * time.Second
)

// reportConsoleCost alternates rounds as ABBA, so that a drift falls on both kinds alike.
func reportConsoleCost(b *testing.B, m *Market, server *Server) {
	rates := map[bool][]float64{}
	for _, watched := range slices.Repeat([]bool{false, true, true, false}, 3) {
		ctx, stop := context.WithCancel(b.Context())
		var watching errgroup.Group
		if conn := server.Dial(); watched {
			watching.Go(func() error { return watchOverview(ctx, conn) })
		}
		rates[watched] = append(rates[watched], Load(*consoleRound, inFlight, m.buyAny, server).Rate())
		stop()
		check(b, watching.Wait())
		server.Drain()
	}
	median := func(all []float64) float64 { slices.Sort(all); return (all[len(all)/2-1] + all[len(all)/2]) / 2 }
	cost := 1 - median(rates[true])/median(rates[false])
	fmt.Printf("\norders/s alone         %.0f\norders/s with overview %.0f\nthe medians differ by %.1f%%  %s\n", rates[false], rates[true], 100*cost, verdict(cost < mostConsoleCost))
	b.ReportMetric(100*cost, "checkout-cost-%")
}

// watchOverview polls as the open page does.
func watchOverview(ctx context.Context, conn *Conn) error {
	for asked := time.Now(); ; {
		from := asked.Add(-time.Second).UTC().Format(time.RFC3339)
		asked = time.Now()
		if err := conn.getAll("admin/stats/activity?step=5&limit=60&from="+from, "admin/subscriptions", "admin/stats"); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Until(asked.Add(consolePoll))):
		}
	}
}
