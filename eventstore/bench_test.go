package eventstore_test

import (
	"strconv"
	"sync/atomic"
	"testing"

	"example.com/till/internal/pgtest"
)

func BenchmarkAppendSpread(b *testing.B) {
	benchmarkAppend(b, func(n int64) string { return strconv.FormatInt(n, 10) })
}

func BenchmarkAppendHotStream(b *testing.B) {
	benchmarkAppend(b, func(int64) string { return "hot" })
}

// benchmarkAppend has 256 clients append one event at a time, the nth to the account that id names.
func benchmarkAppend(b *testing.B, id func(n int64) string) {
	store := open(b, pgtest.Database(b))
	var started atomic.Int64
	b.ReportAllocs()
	b.ResetTimer()
	check(b, together(256, func(int) (err error) {
		for n := started.Add(1); n <= int64(b.N) && err == nil; n = started.Add(1) {
			err = store.Do(b.Context(), deposit(id(n), 1))
		}
		return err
	})...)
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
	equal(b, head(b, store), int64(b.N))
}
