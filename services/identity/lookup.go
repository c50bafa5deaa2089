package identity

import (
	"context"
	"time"
)

const (
	maxLookups    = 4096 // in one query
	lookupTimeout = 10 * time.Second
)

// A lookup answers all waiting questions with one query, which starts after each was asked.
type lookup[Key comparable, Value any] struct {
	find      func(context.Context, []Key) (map[Key]Value, error)
	questions chan *question[Key, Value]
}

type question[Key comparable, Value any] struct {
	key      Key
	value    Value
	err      error
	answered chan struct{}
}

func newLookup[Key comparable, Value any](find func(context.Context, []Key) (map[Key]Value, error)) *lookup[Key, Value] {
	return &lookup[Key, Value]{find: find, questions: make(chan *question[Key, Value], maxLookups)}
}

// get returns the zero Value for a key that is not found.
func (l *lookup[Key, Value]) get(ctx context.Context, key Key) (none Value, _ error) {
	q := &question[Key, Value]{key: key, answered: make(chan struct{})}
	select {
	case l.questions <- q:
	case <-ctx.Done():
		return none, ctx.Err()
	}
	select {
	case <-q.answered:
		return q.value, q.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (l *lookup[Key, Value]) run(ctx context.Context) {
	for {
		select {
		case first := <-l.questions:
			waiting := []*question[Key, Value]{first}
			for range len(l.questions) {
				waiting = append(waiting, <-l.questions)
			}
			l.answer(ctx, waiting)
		case <-ctx.Done():
			return
		}
	}
}

func (l *lookup[Key, Value]) answer(ctx context.Context, waiting []*question[Key, Value]) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	keys := make([]Key, len(waiting))
	for i, q := range waiting {
		keys[i] = q.key
	}
	found, err := l.find(ctx, keys)
	for _, q := range waiting {
		q.value, q.err = found[q.key], err
		close(q.answered)
	}
}
