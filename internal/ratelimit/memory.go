package ratelimit

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Beyond this many windows the least recently used is forgotten. That is never
// the window of someone who keeps sending.
const maxWindows = 100_000

type memory struct {
	mu      sync.Mutex
	windows *simplelru.LRU[string, window]
}

type window struct {
	count int
	ends  time.Time
}

// InMemory returns a counter for one process.
func InMemory() Counter {
	windows, _ := simplelru.NewLRU[string, window](maxWindows, nil) // which refuses only a size below 1
	return &memory{windows: windows}
}

func (m *memory) Count(_ context.Context, key string, length time.Duration) (int, time.Duration, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	w, _ := m.windows.Get(key)
	if !now.Before(w.ends) {
		w = window{ends: now.Add(length)}
	}
	w.count++
	m.windows.Add(key, w)
	return w.count, w.ends.Sub(now), nil
}

func (*memory) Ping(context.Context) error { return nil }
func (*memory) Close() error               { return nil }
