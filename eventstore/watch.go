package eventstore

import (
	"context"
	"slices"
	"sync"
)

// A Watch waits for one stream to reach a state, whichever process brings it there.
// Start it before reading the stream, so that no event falls between the two.
type Watch[S any] struct {
	store   *Store
	watcher watcher
}

// Watch starts collecting the stream's new events. The caller must close it.
func (a *Aggregate[S]) Watch(store *Store, id string) *Watch[S] {
	w := &Watch[S]{store: store, watcher: watcher{slot: slot{stream: a.Stream(id), folder: a}}}
	store.watchers.add(&w.watcher)
	return w
}

// Until folds the stream's events onto a state that it had at a version, and returns
// the first state that is done or, when ctx ends or the store closes, the latest.
func (w *Watch[S]) Until(ctx context.Context, state S, version int64, done func(S) bool) S {
	return w.wait(ctx, state, version, func(s *slot) bool { return done(s.state.(S)) })
}

// Next is Until for the first event after the version. It may be called again with what it returns.
func (w *Watch[S]) Next(ctx context.Context, state S, version int64) (_ S, moved bool) {
	state = w.wait(ctx, state, version, func(s *slot) bool { return s.version > version })
	return state, w.watcher.version > version
}

func (w *Watch[S]) wait(ctx context.Context, state S, version int64, done func(*slot) bool) S {
	all, one := &w.store.watchers, &w.watcher
	reached := make(chan struct{})

	all.mu.Lock()
	one.state, one.version, one.reached = state, version, reached
	one.done = done
	one.advance()
	all.mu.Unlock()

	select {
	case <-reached:
	case <-ctx.Done():
	case <-w.store.writer.stopped:
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	one.reached = nil
	return one.state.(S)
}

// Close ends the watch.
func (w *Watch[S]) Close() { w.store.watchers.remove(&w.watcher) }

type watcher struct {
	slot
	pending []*Record
	done    func(*slot) bool
	reached chan struct{} // nil unless Until is waiting
}

func (w *watcher) advance() {
	for w.reached != nil {
		switch {
		case w.err != nil || w.isDone():
			close(w.reached)
			w.reached = nil
		case len(w.pending) == 0:
			return
		default:
			w.replay(w.pending[0])
			w.pending = w.pending[1:]
		}
	}
}

// isDone counts a panic as done: the condition runs on the follower that all watches share.
func (w *watcher) isDone() (done bool) {
	w.err = guard(func() error { done = w.done(&w.slot); return nil })
	return done || w.err != nil
}

// watchers share one follower of the log, so an event costs the same however many wait.
type watchers struct {
	mu       sync.Mutex
	byStream map[string][]*watcher
	position int64 // used by the follower alone
}

func (ws *watchers) add(w *watcher) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.byStream == nil {
		ws.byStream = map[string][]*watcher{}
	}
	ws.byStream[w.stream] = append(ws.byStream[w.stream], w)
}

func (ws *watchers) remove(w *watcher) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	others := slices.DeleteFunc(ws.byStream[w.stream], func(other *watcher) bool { return other == w })
	if ws.byStream[w.stream] = others; len(others) == 0 {
		delete(ws.byStream, w.stream)
	}
}

func (ws *watchers) idle() bool {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return len(ws.byStream) == 0
}

func (ws *watchers) feed(records []*Record) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for i := range records {
		for _, w := range ws.byStream[records[i].Stream] {
			w.pending = append(w.pending, records[i])
			w.advance()
		}
	}
}

func (s *Store) feedWatchers(ctx context.Context) {
	for ws := &s.watchers; ; {
		head, err := s.await(ctx, ws.position)
		if err != nil {
			return
		}
		if ws.idle() { // a watch that starts from now on reads these events by itself
			ws.position = head
		} else if p, err := s.fetch(ctx, s.pool, Query{After: ws.position}, head); err == nil {
			ws.feed(p.records)
			ws.position = p.through
		} else if !sleep(ctx, s.pollInterval) {
			return
		}
	}
}
