package eventstore

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"
)

const (
	// A backlog that another process should relay is taken over once it has not moved for this long.
	stepInAfter   = time.Second
	drainInterval = 20 * time.Millisecond
	maxDelivery   = 2048 // events with a reaction
)

// A cursor is how far this process has come with a relay. It runs ahead of the checkpoint over
// events that have no reaction, because storing that at once would cost a commit for nothing.
type cursor struct {
	position atomic.Int64
	hash     Hash
	stored   Mark      // the checkpoint, when last seen
	known    bool      // false while the checkpoint must be read before going on
	yielding bool      // another process is busy with the same relay
	duty     int64     // relay up to here, whoever wrote it
	review   time.Time // when to look at the checkpoint again, if there is reason to
}

// A stretch is the part of a log that one message carries.
type stretch struct {
	records []*Record // those that have a reaction
	to      Mark
}

// next blocks until there is something for this process to deliver.
func (r *Relay) next(ctx context.Context) (stretch, error) {
	for c := &r.cursor; ; {
		if err := cmp.Or(ctx.Err(), r.source.Halted()); err != nil {
			return stretch{}, err
		}
		if !c.known {
			if err := r.rewind(ctx); err != nil {
				return stretch{}, err
			}
			continue
		}
		if c.yielding {
			if err := r.yield(ctx); err != nil {
				return stretch{}, err
			}
			continue
		}
		reach, changed := r.source.tail.watch()
		if position := c.position.Load(); position < max(reach.own, c.duty) || r.eager && position < reach.head {
			if s, err := r.read(ctx, reach.head); err != nil || len(s.records) > 0 {
				return s, err
			}
			continue
		}
		if !r.idle(ctx, reach.head, changed) {
			continue
		}
		if s, err := r.reconsider(ctx, reach.head); err != nil || s.to.Position > 0 {
			return s, err
		}
	}
}

// rewind puts the cursor on the stored checkpoint, or waits a little if that is paused.
func (r *Relay) rewind(ctx context.Context) error {
	in, err := r.stored(ctx)
	if err != nil {
		return err
	}
	if in.paused {
		sleep(ctx, r.source.pollInterval/4)
		return ctx.Err()
	}
	r.cursor.moveTo(in.Mark)
	r.cursor.stored, r.cursor.known, r.cursor.duty = in.Mark, true, r.source.tail.head()
	return nil
}

// read returns the next events that have a reaction, and passes over a page that has none.
func (r *Relay) read(ctx context.Context, head int64) (stretch, error) {
	p, err := r.source.fetch(ctx, r.source.pool, Query{After: r.cursor.position.Load()}, head)
	if err != nil {
		return stretch{}, err
	}
	s := stretch{records: p.records[:0]} // the page is ours to thin out
	for i := 0; i < len(p.records) && len(s.records) < maxDelivery; i++ {
		s.to = p.records[i].mark()
		if _, wanted := r.reactions[p.records[i].Type]; wanted {
			s.records = append(s.records, p.records[i])
		}
	}
	if len(s.records) == 0 {
		r.cursor.moveTo(s.to)
	}
	return s, nil
}

// idle waits for the log to grow, and reports false. If the checkpoint is short of head,
// it gives up and reports true when that has lasted for stepInAfter.
func (r *Relay) idle(ctx context.Context, head int64, changed <-chan struct{}) bool {
	var due <-chan time.Time
	if c := &r.cursor; c.stored.Position < head {
		if c.review.IsZero() {
			c.review = time.Now().Add(stepInAfter)
		}
		due = time.After(time.Until(c.review))
	}
	select {
	case <-changed:
		return false
	case <-due:
	case <-ctx.Done():
	}
	return true
}

// reconsider follows a checkpoint that another process has moved, and otherwise takes on the
// backlog. If there is none, it returns a stretch without events that stores the cursor.
func (r *Relay) reconsider(ctx context.Context, head int64) (stretch, error) {
	c, before := &r.cursor, r.cursor.stored.Position
	in, err := r.stored(ctx)
	c.stored, c.review = in.Mark, time.Time{}
	switch position := c.position.Load(); {
	case err != nil || in.paused || in.Position < before:
		c.known = false
	case in.Position > position:
		c.moveTo(in.Mark)
	case position < head:
		c.duty = head
	case in.Position < position:
		return stretch{to: Mark{position, c.hash}}, nil
	}
	return stretch{}, err
}

// handle delivers a stretch and moves the cursor past it.
func (r *Relay) handle(s stretch) error {
	err := r.deliver(s.records, s.to)
	if errors.Is(err, errRewind) {
		r.cursor.known = false
		return nil
	}
	if err == nil {
		r.cursor.moveTo(r.cursor.stored)
		r.cursor.review = time.Time{}
	}
	return err
}

func (c *cursor) moveTo(m Mark) {
	c.position.Store(m.Position)
	c.hash = m.Hash
}
