package eventstore

import (
	"sort"
	"sync"
)

const (
	maxTailWeight = 20 << 20
	maxTailSpan   = 2 * gatherFor // of time, since read models are the last followers to come by
)

// A tail is what this process knows of the end of a log: how far it reaches,
// and its latest records, which spare followers a query.
type tail struct {
	mu      sync.Mutex
	reach   reach
	changed chan struct{} // closed when reach grows
	chunks  [][]Record    // consecutive
	weight  int
}

type reach struct {
	head int64 // the highest position known to be committed
	own  int64 // the highest that this process committed
	seen Mark  // the highest whose hash is known
}

// watch returns the reach, and a channel that is closed when it grows.
func (t *tail) watch() (reach, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.reach, t.changed
}

func (t *tail) head() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.reach.head
}

// announce tells followers that the log reaches position.
func (t *tail) announce(position int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if position > t.reach.head {
		t.reach.head = position
		t.wake()
	}
}

func (t *tail) see(m Mark) {
	t.announce(m.Position)
	t.mu.Lock()
	defer t.mu.Unlock()
	if m.Position > t.reach.seen.Position {
		t.reach.seen = m
	}
}

// add keeps consecutive committed records, which this process wrote if own.
func (t *tail) add(records []Record, own bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	last := lastOf(records).mark()
	if own {
		t.reach.own = last.Position
	}
	if last.Position > t.reach.seen.Position {
		t.reach.seen = last
	}
	t.reach.head = max(t.reach.head, last.Position)
	t.keep(records)
	t.wake()
}

func (t *tail) keep(records []Record) {
	if len(t.chunks) > 0 {
		overlap := lastOf(t.chunks[len(t.chunks)-1]).Position + 1 - records[0].Position
		if overlap < 0 {
			t.chunks, t.weight = nil, 0
		}
		if records = records[min(max(overlap, 0), int64(len(records))):]; len(records) == 0 {
			return
		}
	}
	t.chunks, t.weight = append(t.chunks, records), t.weight+weigh(records)
	stale := records[0].RecordedAt.Add(-maxTailSpan)
	for len(t.chunks) > 0 && (t.weight > maxTailWeight || lastOf(t.chunks[0]).RecordedAt.Before(stale)) {
		t.weight -= weigh(t.chunks[0])
		t.chunks[0] = nil
		t.chunks = t.chunks[1:]
	}
}

func (t *tail) wake() {
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// after returns the kept records that directly follow position, if there are any.
func (t *tail) after(position int64) [][]Record {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := sort.Search(len(t.chunks), func(i int) bool { return t.chunks[i][0].Position > position+1 }) - 1
	if i < 0 {
		return nil
	}
	skip := position + 1 - t.chunks[i][0].Position
	if skip >= int64(len(t.chunks[i])) {
		return nil
	}
	return append([][]Record{t.chunks[i][skip:]}, t.chunks[i+1:]...)
}

func lastOf(records []Record) *Record { return &records[len(records)-1] }

func weigh(records []Record) (weight int) {
	for i := range records {
		weight += records[i].weight()
	}
	return weight
}
