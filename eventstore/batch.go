package eventstore

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

const (
	maxBatchWeight = 16 << 20 // further jobs wait for the next batch
	snapshotEvery  = 100      // events
)

// A job is what the writer applies atomically: one command, or one delivery of relayed events.
type job interface {
	// prepare names what the job needs.
	prepare(*batch) error
	// decide stages the job's effects. On an error they are taken back.
	decide(*batch) error
}

// A batch is one attempt to commit a number of jobs. It changes cached slots in place,
// and remembers how to undo that.
type batch struct {
	now     time.Time
	cache   *cache
	streaks streaks
	inboxes map[string]inbox // as stored

	guessed []*slot       // missing ones that were taken to be new, without a look
	asked   []correlation // named by relays that have dead letters
	parked  map[correlation]bool

	scratch
	weight int
	moves  []move
	extras extras
}

type change struct {
	slot  *slot
	state any
}

// extras are the plain rows that go with a batch.
type extras struct {
	Snapshots []snapshotRow `json:"snapshots,omitempty"`
	Notes     []noteRow     `json:"notes,omitempty"`
	Parked    []letterRow   `json:"parked,omitempty"`
	Unparked  []int64       `json:"unparked,omitempty"`
}

type snapshotRow struct {
	Stream   string `json:"stream"`
	Version  int64  `json:"version"`
	Revision int    `json:"revision"`
	State    string `json:"state"`
}

func (e extras) empty() bool {
	return len(e.Snapshots)+len(e.Notes)+len(e.Parked)+len(e.Unparked) == 0
}

// slot names a stream. It makes a string of the name only for a stream that it has not met.
func (b *batch) slot(f folder, aggregate, id string) *slot {
	b.name = append(append(append(b.name[:0], aggregate...), '-'), id...)
	s := b.cache.use(b.name)
	if s == nil {
		s = b.missing[string(b.name)]
	}
	if s == nil {
		s = newSlot(f, string(b.name))
		b.missing[s.stream] = s
	}
	b.named = append(b.named, s)
	return s
}

// load fetches all that the jobs named and the cache lacks, but for what it may guess to be new.
func (b *batch) load(ctx context.Context, db querier, mayGuess bool) error {
	slots := slices.AppendSeq(make([]*slot, 0, len(b.missing)), maps.Values(b.missing))
	if mayGuess {
		b.guessed, slots = b.streaks.sort(slots)
	}
	if err := load(ctx, db, slots); err != nil {
		return err
	}
	for _, s := range slots {
		if b.streaks.learn(s.folder, s.version == 0); s.err == nil {
			b.cache.add(s)
		}
	}
	return b.loadParked(ctx, db)
}

// stageAll decides tickets in order until the batch is full. It returns how many those were,
// and whether a relay was told to rewind.
func (b *batch) stageAll(tickets []*ticket) (n int, rewinds bool) {
	for ; n < len(tickets) && b.weight < maxBatchWeight; n++ {
		if t := tickets[n]; t.err == nil {
			t.err = b.stage(t.job)
			rewinds = rewinds || errors.Is(t.err, errRewind)
		}
	}
	return n, rewinds
}

// stage runs a job's decision, and takes back what it did if it fails.
func (b *batch) stage(j job) error {
	records, moves, extras := len(b.records), len(b.moves), b.extras
	err := j.decide(b)
	if err != nil {
		b.revert(records)
		b.moves, b.extras = b.moves[:moves], extras
	}
	return err
}

func (b *batch) append(s *slot, r Record) {
	before, weight := s.state, s.weight
	s.advance(r.event, &r)
	b.cache.weight += s.weight - weight
	b.weight += r.weight()
	b.records, b.undo = append(b.records, r), append(b.undo, change{s, before})
}

// revert takes back all records but the first keep.
func (b *batch) revert(keep int) {
	for i := len(b.records) - 1; i >= keep; i-- {
		s := b.undo[i].slot
		s.state, s.version = b.undo[i].state, s.version-1
	}
	b.records, b.undo = slices.Delete(b.records, keep, len(b.records)), slices.Delete(b.undo, keep, len(b.undo))
}

// seal gives the records their positions and hashes after head, and snapshots the streams that are due.
func (b *batch) seal(head Mark) {
	due := map[*slot]bool{}
	for i := range b.records {
		r, s := &b.records[i], b.undo[i].slot
		r.Position = head.Position + 1
		r.Hash = r.chain(head.Hash)
		head = r.mark()
		if r.Version%snapshotEvery == 0 && s.folder.revision() > 0 {
			due[s] = true
		}
	}
	for s := range due {
		if state := s.snapshot(); state != nil {
			b.extras.Snapshots = append(b.extras.Snapshots, snapshotRow{s.stream, s.version, s.folder.revision(), string(state)})
		}
	}
}

// A Committed is an event that has just been stored, with the state that its stream had before it.
type Committed struct {
	Fact
	Before any
}

func (b *batch) report(to func([]Committed)) {
	for i := range b.records {
		b.committed = append(b.committed, Committed{Fact{&b.records[i], b.records[i].event}, b.undo[i].state})
	}
	to(b.committed)
}
