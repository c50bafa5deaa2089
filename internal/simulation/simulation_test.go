package simulation

import (
	"flag"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/till/aggregates/allowance"
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/invoice"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/reservation"
	"example.com/till/aggregates/shipment"
	"example.com/till/aggregates/stock"
	"example.com/till/aggregates/wallet"
)

const quickSeeds = 500

var (
	seeds = flag.Uint64("seeds", quickSeeds, "run the seeds from 1 to this")
	seed  = flag.Uint64("seed", 0, "run only this seed, and print its transcript")
)

func TestThePromiseHoldsUnderAnySeed(t *testing.T) {
	if *seed != 0 {
		t.Log("\n" + mustHold(t, *seed).Transcript())
		return
	}
	reached, failed := runSeeds(*seeds)
	if len(failed) > 0 {
		t.Errorf("seed %d broke a rule; rerun it with -seed", slices.Min(failed))
		mustHold(t, slices.Min(failed))
	}
	t.Logf("%d seeds: %d orders, %d completed, %d duplicates", *seeds, reached["OrderSubmitted"], reached["OrderCompleted"], reached[duplicate])
	if *seeds < quickSeeds {
		return
	}
	mustReach(t, reached, slices.Concat(stock.Events, allowance.Events, wallet.Events, wallet.TransferEvents, holding.ConsumptionEvents), repeated)
	for _, code := range []refusal.Code{
		refusal.InsufficientFunds, refusal.InsufficientStock, refusal.OverHolding, refusal.OverReturn,
		refusal.AlreadyCompleted, refusal.NotCompleted, refusal.AlreadyDecided,
	} {
		mustReach(t, reached, nil, string(code))
	}
	mustReachEveryTurnOfTheSaga(t, reached)
}

func mustHold(t *testing.T, seed uint64) Result {
	t.Helper()
	result := Run(seed, Outcomes{})
	if result.Broken != "" {
		t.Fatalf("\n%s\nseed %d broke the rule: %s", result.Transcript(), seed, result.Broken)
	}
	return result
}

// runSeeds hands the seeds out in order, so the lowest that fails is always among those returned.
func runSeeds(last uint64) (reached Outcomes, failed []uint64) {
	var next atomic.Uint64
	var workers sync.WaitGroup
	counts, failures := make([]Outcomes, runtime.GOMAXPROCS(0)), make([]uint64, runtime.GOMAXPROCS(0))
	for i := range counts {
		counts[i] = Outcomes{}
		workers.Go(func() {
			for seed := next.Add(1); seed <= last; seed = next.Add(1) {
				if Run(seed, counts[i]).Broken != "" {
					failures[i] = seed
					next.Store(last)
				}
			}
		})
	}
	workers.Wait()
	reached = Outcomes{}
	for _, count := range counts {
		for outcome, n := range count {
			reached[outcome] += n
		}
	}
	return reached, slices.DeleteFunc(failures, func(seed uint64) bool { return seed == 0 })
}

func TestThePromiseHoldsUnderEveryInterleavingOfOneOrder(t *testing.T) {
	reached := Outcomes{}
	for _, scenario := range Scenarios() {
		states, result := scenario.Explore(reached)
		if result.Broken != "" {
			t.Fatalf("\n%s\n%q broke the rule: %s", result.Transcript(), scenario.Name, result.Broken)
		}
		t.Logf("%s: %d states", scenario.Name, states)
	}
	mustReachEveryTurnOfTheSaga(t, reached)
}

func TestASeedAlwaysRunsTheSameWay(t *testing.T) {
	var before string
	for seed := range uint64(20) {
		once, again := Outcomes{}, Outcomes{}
		transcript := Run(seed, once).Transcript()
		if transcript != Run(seed, again).Transcript() || !maps.Equal(once, again) {
			t.Fatalf("seed %d ran in two ways", seed)
		}
		if transcript == before {
			t.Fatalf("seed %d ran like the one before it", seed)
		}
		before = transcript
	}
}

func mustReachEveryTurnOfTheSaga(t *testing.T, reached Outcomes) {
	t.Helper()
	mustReach(t, reached, slices.Concat(order.Events, reservation.Events, payment.Events, shipment.Events, invoice.Events, holding.SaleEvents),
		duplicate, stockTombstone, paymentTombstone, parcelTombstone, dispatchWon, returnOvertook)
	for _, failure := range events.Failures {
		mustReach(t, reached, nil, "failed: "+string(failure))
	}
}

func mustReach(t *testing.T, reached Outcomes, kinds []events.Event, outcomes ...string) {
	t.Helper()
	for _, kind := range kinds {
		outcomes = append(outcomes, kind.EventType())
	}
	for _, outcome := range outcomes {
		if reached[outcome] == 0 {
			t.Errorf("no run reached: %s", outcome)
		}
	}
}
