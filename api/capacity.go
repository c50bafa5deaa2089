package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"example.com/till/aggregates/refusal"
	"example.com/till/eventstore"
)

// A request takes one of maxInFlight places, and for each full bytesPerPlace of its body one of
// bodyPlaces. These are apart, so that a few dozen slow uploads cannot shut out everyone else.
// When no place is free, the answer is 503 at once.
const (
	maxInFlight   = 6144
	bodyPlaces    = 4096
	bytesPerPlace = 8 << 10
)

// admitBody takes the body's places, which the caller must release.
// A body of unknown length is read first, taking its share as it comes.
func (g *gateway) admitBody(w http.ResponseWriter, r *http.Request) (places int64, err error) {
	if r.ContentLength < 0 {
		if err := g.measureBody(w, r); err != nil {
			return 0, err
		}
	}
	if r.ContentLength > maxBodyBytes {
		return 0, refusal.New(bodyTooLarge, "the body is over the limit of 1 MiB")
	}
	if places = r.ContentLength / bytesPerPlace; !g.bodies.TryAcquire(places) {
		return 0, eventstore.ErrOverloaded
	}
	return places, nil
}

func (g *gateway) measureBody(w http.ResponseWriter, r *http.Request) error {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyReadTimeout))
	var body bytes.Buffer
	var places int64
	defer func() { g.bodies.Release(places) }()
	for body.Len() <= maxBodyBytes {
		if _, err := io.CopyN(&body, r.Body, bytesPerPlace); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return refusal.New(malformed, "the body could not be read")
		}
		if !g.bodies.TryAcquire(1) {
			return eventstore.ErrOverloaded
		}
		places++
	}
	r.Body, r.ContentLength = io.NopCloser(&body), int64(body.Len())
	_ = control.SetReadDeadline(time.Time{})
	return nil
}

// No customer can take all streams, nor all customers those of the admins.
const (
	maxStreams         = 1024
	maxCustomerStreams = 768
	maxStreamsEach     = 16
)

// streamCounts are the open streams, by customer; an admin's are under "".
type streamCounts struct {
	mu    sync.Mutex
	total int
	by    map[string]int
}

func (s *streamCounts) enter(customer string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.total >= maxStreams || customer != "" && (s.by[customer] >= maxStreamsEach || s.total-s.by[""] >= maxCustomerStreams) {
		return false
	}
	if s.by == nil {
		s.by = map[string]int{}
	}
	s.total++
	s.by[customer]++
	return true
}

func (s *streamCounts) leave(customer string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total--
	if s.by[customer]--; s.by[customer] == 0 {
		delete(s.by, customer)
	}
}
