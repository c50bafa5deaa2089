package main

import (
	"fmt"
	"io"
	"math"
	"sync"
	"time"

	"example.com/till/internal/load"
)

type benchReport struct {
	Orders          int     `json:"orders"`
	Seconds         float64 `json:"seconds"`
	OrdersPerSecond float64 `json:"orders_per_second"`
	P50             float64 `json:"p50_ms"`
	P90             float64 `json:"p90_ms"`
	P99             float64 `json:"p99_ms"`
	Max             float64 `json:"max_ms"`
	BooksOK         bool    `json:"books_ok"`
}

func newBenchReport(r load.Result, booksOK bool) benchReport {
	within := func(share float64) float64 { return load.Milliseconds(r.Quantile(share)) }
	return benchReport{
		Orders: len(r.Each), Seconds: float64(r.Wall.Milliseconds()) / 1000, OrdersPerSecond: math.Round(r.Rate()*10) / 10,
		P50: within(0.5), P90: within(0.9), P99: within(0.99), Max: within(1), BooksOK: booksOK,
	}
}

func (r benchReport) print(out io.Writer, asJSON bool) error {
	if asJSON {
		return printJSON(out, r)
	}
	books := "stock, wallets, holdings and invoices add up"
	if !r.BooksOK {
		books = "WRONG"
	}
	_, err := fmt.Fprintf(out, `Orders   %d in %.1f s, %.0f a second
Latency  median %.1f ms, 90%% %.1f ms, 99%% %.1f ms, slowest %.1f ms
Books    %s
`, r.Orders, r.Seconds, r.OrdersPerSecond, r.P50, r.P90, r.P99, r.Max, books)
	return err
}

// showOrders prints a line every second, so that a stall stays on the screen.
func showOrders(out io.Writer, market *load.Market, duration time.Duration) (stop func()) {
	fmt.Fprintf(out, "Placing orders for %v…\n", duration)
	var showing sync.WaitGroup
	done := make(chan struct{})
	showing.Go(func() {
		for start, ticks, before := time.Now(), time.Tick(time.Second), int64(0); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			orders := market.Orders()
			fmt.Fprintf(out, "%4.0fs  %d orders, %d in the last second\n", time.Since(start).Seconds(), orders, orders-before)
			before = orders
		}
	})
	return func() {
		close(done)
		showing.Wait()
	}
}
