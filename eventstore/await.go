package eventstore

import (
	"context"
	"time"
)

// Await reads a stream as [Aggregate.Latest] does, and returns its first state from then on that is done.
// After wait, or when ctx ends, it returns the latest state instead: only the read can fail.
func (a *Aggregate[S]) Await(ctx context.Context, store *Store, id string, wait time.Duration, done func(S) bool) (S, error) {
	watch := a.Watch(store, id)
	defer watch.Close()
	state, version, err := a.Latest(ctx, store, id)
	if err != nil {
		return state, err
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return watch.Until(ctx, state, version, done), nil
}
