package eventstore

import (
	"context"
	"maps"
	"time"
)

// A Doer runs commands. It is a [Store] or, in a test, a [Memory].
type Doer interface {
	Do(ctx context.Context, command Command) error
	// look is Do for a command that may be left running when ctx ends.
	look(ctx context.Context, command Command) error
}

// A Memory is a log for tests, which decides commands as a [Store] does, but with no database
// and no clock. It keeps no notes, hashes or checkpoints, so only streams deduplicate.
// The zero value is an empty log. It is not safe for concurrent use.
type Memory struct {
	streams map[string]*slot // replaced, never changed, so clones share them
	head    int64
	now     time.Time
	untaken []Fact
}

// Advance sets the time of the commands that follow. As in any log, it never goes back.
func (m *Memory) Advance(to time.Time) {
	if to.After(m.now) {
		m.now = to
	}
}

// Do runs the command, and keeps all that it appends or none.
func (m *Memory) Do(ctx context.Context, command Command) error {
	b := &batch{now: m.now, cache: &cache{}, scratch: newScratch()}
	j := &commandJob{ctx: ctx, command: command}
	if err := j.prepare(b); err != nil {
		return err
	}
	for _, s := range j.tx.slots {
		if kept := m.streams[s.stream]; kept != nil {
			*s = *kept
		}
	}
	if err := b.stage(j); err != nil {
		return err
	}
	m.keep(b)
	return nil
}

func (m *Memory) keep(b *batch) {
	if m.streams == nil {
		m.streams = map[string]*slot{}
	}
	for i := range b.records {
		r := &b.records[i]
		m.head++
		r.Position, m.streams[r.Stream] = m.head, b.undo[i].slot
		m.untaken = append(m.untaken, Fact{r, r.event})
	}
}

// Take returns the events that have been appended since the last call, in order.
func (m *Memory) Take() []Fact {
	facts := m.untaken
	m.untaken = nil
	return facts
}

// Clone returns a log that goes its own way from here, with nothing to take yet. It copies no state.
func (m *Memory) Clone() Memory {
	return Memory{streams: maps.Clone(m.streams), head: m.head, now: m.now}
}

// In returns the state of the id's stream in a memory; the zero S if it has no events.
func (a *Aggregate[S]) In(m *Memory, id string) (state S) {
	if s := m.streams[a.Stream(id)]; s != nil {
		state = s.state.(S)
	}
	return state
}

// To returns the command by which the reaction answers an event, or nil if it is to another type.
func (r Reaction) To(event Event) Command {
	if event.EventType() != r.event.EventType() {
		return nil
	}
	return func(tx *Tx) Decide { return r.react(tx, event) }
}
