package load

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A Plan says how much work is done. Each client starts its next piece when its last has ended.
type Plan struct {
	Clients  int
	Count    int           // the pieces to do, if there is no Duration
	Duration time.Duration // for how long to start pieces
}

// allows always grants a timed plan its first piece, so that its result is never empty.
func (p Plan) allows(n int, elapsed time.Duration) bool {
	if p.Duration > 0 {
		return n == 0 || elapsed < p.Duration
	}
	return n < p.Count
}

// Work does the nth piece, counting from 0.
type Work func(c *Conn, n int) error

// Run is [Repeat] with a connection for each client. They are spread over the targets.
func Run(ctx context.Context, plan Plan, work Work, targets ...Target) (Result, error) {
	conns := make([]*Conn, plan.Clients)
	for i := range conns {
		conns[i] = targets[i%len(targets)].Conn()
		defer conns[i].Close()
	}
	return Repeat(ctx, plan, func(client, n int) error { return work(conns[client], n) })
}

// Repeat times work. After the first error, or once ctx ends, it starts no more and waits for what has begun.
func Repeat(ctx context.Context, plan Plan, work func(client, n int) error) (Result, error) {
	var taken atomic.Int64
	byClient, start := make([][]time.Duration, plan.Clients), time.Now()
	group, running := errgroup.WithContext(ctx)
	for client := range byClient {
		group.Go(func() (err error) {
			for err == nil && running.Err() == nil {
				n, began := int(taken.Add(1))-1, time.Now()
				if !plan.allows(n, began.Sub(start)) {
					break
				}
				err = work(client, n)
				byClient[client] = append(byClient[client], time.Since(began))
			}
			return err
		})
	}
	err := group.Wait()
	return Result{time.Since(start), slices.Concat(byClient...)}, cmp.Or(err, ctx.Err())
}

// A Result is how long some work took, in all and piece by piece.
type Result struct {
	Wall time.Duration
	Each []time.Duration
}

// Rate returns the pieces done in a second.
func (r Result) Rate() float64 { return float64(len(r.Each)) / r.Wall.Seconds() }

// Quantile returns the time within which that share of the pieces were done.
func (r Result) Quantile(share float64) time.Duration {
	return slices.Sorted(slices.Values(r.Each))[min(int(share*float64(len(r.Each))), len(r.Each)-1)]
}

// Milliseconds returns a duration as figures show it.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
