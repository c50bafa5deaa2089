package ratelimit

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

func TestWindowStartsWithItsFirstRequestAndEndsOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		counter, rule := InMemory(), Rule{"test", 2, 10 * time.Second}
		for i, step := range []struct {
			after time.Duration
			want  Verdict
		}{
			{3 * time.Second, Verdict{true, 1, 10 * time.Second}},
			{8 * time.Second, Verdict{true, 0, 2 * time.Second}},
			{time.Second, Verdict{false, 0, time.Second}},
			{time.Second, Verdict{true, 1, 10 * time.Second}},
		} {
			<-time.After(step.after) // on the bubble's clock
			if got, err := rule.Take(t.Context(), counter, "ada"); got != step.want || err != nil {
				t.Errorf("request %d: got %+v, %v; want %+v", i, got, err, step.want)
			}
		}
	})
}

func TestCountsAreBoundedAndForgetNobodyWhoKeepsSending(t *testing.T) {
	counter, rule, allowed := InMemory(), Rule{"test", 1, time.Hour}, 0
	for i := range maxWindows + 5000 {
		_, _ = rule.Take(t.Context(), counter, strconv.Itoa(i))
		if i%1000 != 0 {
			continue
		}
		if verdict, _ := rule.Take(t.Context(), counter, "ada"); verdict.Allowed {
			allowed++
		}
	}
	if kept := counter.(*memory).windows.Len(); kept != maxWindows || allowed != 1 {
		t.Errorf("%d windows are kept, and %d of ada's requests were allowed", kept, allowed)
	}
}
