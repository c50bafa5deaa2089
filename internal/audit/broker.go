package audit

import (
	"strings"
	"time"
)

// brokerPatience is how long a message may stay with a broker while neither end shows a backlog.
const brokerPatience = 5 * time.Minute

// A traffic is what one database shows of a broker. No checkpoint says what a consumer has had from one.
type traffic struct {
	now       time.Time
	forwarded int64     // the position up to which a broker has taken the log for the other services
	behindAt  time.Time // when a forwarder or the consumer last worked on a backlog
	paused    bool      // the consumer
}

// A checkpoint is a row of that table. Its name is "source-to-consumer".
type checkpoint struct {
	Name, Source  string
	Position      int64
	Paused        bool
	BehindAt, Now time.Time
}

// note takes in one of the service's checkpoints. Those whose source is the service itself are forwarders.
func (t *traffic) note(service string, c checkpoint) {
	switch t.now = c.Now; {
	case strings.HasSuffix(c.Name, ".export"): // no service hears that
		return
	case c.Source == service:
		t.forwarded = max(t.forwarded, c.Position)
	default:
		t.paused = t.paused || c.Paused
	}
	if c.BehindAt.After(t.behindAt) {
		t.behindAt = c.BehindAt
	}
}

// overdue reports whether a broker took the event so long ago that the consumer should have had it.
func (a *auditor) overdue(e *event, consumer string) bool {
	from, to := a.cuts[e.service], a.cuts[consumer]
	due := to.now.Add(-brokerPatience)
	return e.position <= from.forwarded && !to.paused && !to.parked[letter{e.service, e.position}] &&
		e.recordedAt.Before(due) && from.behindAt.Before(due) && to.behindAt.Before(due)
}
