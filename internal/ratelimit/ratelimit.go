// Package ratelimit counts requests in windows, each of which starts with its first request.
// Nothing waits for its turn, and a request that cannot be counted is refused.
package ratelimit

import (
	"context"
	"time"
)

// A Rule allows a number of requests in a window.
type Rule struct {
	Name   string // rules of one name share their counts
	Limit  int
	Window time.Duration
}

// A Verdict is the answer to one request.
type Verdict struct {
	Allowed   bool
	Remaining int
	Reset     time.Duration // until the window ends
}

// A Counter keeps the counts.
type Counter interface {
	// Count adds a request to the key's window, and returns their number and the time that is left.
	Count(ctx context.Context, key string, window time.Duration) (int, time.Duration, error)
	// Ping returns an error unless requests can be counted.
	Ping(ctx context.Context) error
	Close() error
}

// Take counts a request, whether or not it is allowed.
func (r Rule) Take(ctx context.Context, counter Counter, who string) (Verdict, error) {
	count, left, err := counter.Count(ctx, r.Name+":"+who, r.Window)
	if err != nil {
		return Verdict{Reset: time.Second}, err
	}
	return Verdict{Allowed: count <= r.Limit, Remaining: max(0, r.Limit-count), Reset: left}, nil
}
