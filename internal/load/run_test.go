package load_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/till/internal/load"
)

func TestRepeatDoesEachPieceOnce(t *testing.T) {
	done := make([]int32, 100)
	result, err := load.Repeat(t.Context(), load.Plan{Clients: 7, Count: len(done)}, func(_, n int) error {
		atomic.AddInt32(&done[n], 1)
		return nil
	})
	if err != nil || len(result.Each) != len(done) || slices.Min(done) != 1 || slices.Max(done) != 1 {
		t.Errorf("got %v, %d timings and %v", err, len(result.Each), done)
	}
}

func TestRepeatStartsNothingAfterItsDurationAndTimesWhatHasBegun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		result, err := load.Repeat(t.Context(), load.Plan{Clients: 3, Duration: 5 * time.Second}, func(int, int) error {
			<-time.After(2 * time.Second) // of the bubble's clock
			return nil
		})
		if err != nil || result.Wall != 6*time.Second || result.Rate() != 1.5 || result.Quantile(0.5) != 2*time.Second {
			t.Errorf("got %v and %v, want 9 pieces of 2 s in 6 s", result, err)
		}
	})
}

func TestRepeatEndsWithTheFirstErrorOrItsContext(t *testing.T) {
	endless, broken := load.Plan{Clients: 4, Duration: time.Hour}, errors.New("broken")
	if _, err := load.Repeat(t.Context(), endless, func(_, n int) error { return map[int]error{50: broken}[n] }); !errors.Is(err, broken) {
		t.Errorf("got %v, want %v", err, broken)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := load.Repeat(ctx, endless, func(int, int) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}

func TestQuantile(t *testing.T) {
	result := load.Result{Each: []time.Duration{5, 1, 4, 2, 3}}
	for share, want := range map[float64]time.Duration{0: 1, 0.5: 3, 0.99: 5, 1: 5} {
		if got := result.Quantile(share); got != want {
			t.Errorf("%v: got %v, want %v", share, got, want)
		}
	}
}
