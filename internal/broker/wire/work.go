package wire

import (
	"context"
	"errors"
	"sync"
)

// Work is the calls and subscriptions that a transport must end when it is closed. Its zero value is ready.
type Work struct {
	mu      sync.Mutex
	ended   bool
	cancels map[context.Context]context.CancelFunc
	running sync.WaitGroup
}

// Begin returns a context that also ends with the work. The caller calls done once it has finished.
func (w *Work) Begin(ctx context.Context) (_ context.Context, done func(), _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended {
		return nil, nil, errors.New("the transport is closed")
	}
	if w.cancels == nil {
		w.cancels = map[context.Context]context.CancelFunc{}
	}
	ctx, cancel := context.WithCancel(ctx)
	w.cancels[ctx] = cancel
	w.running.Add(1)
	return ctx, func() {
		cancel()
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.cancels, ctx)
		w.running.Done()
	}, nil
}

// End cancels all that has begun and waits for it. Nothing can begin afterwards.
func (w *Work) End() {
	w.mu.Lock()
	w.ended = true
	for _, cancel := range w.cancels {
		cancel()
	}
	w.mu.Unlock()
	w.running.Wait()
}
