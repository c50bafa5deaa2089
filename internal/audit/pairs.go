package audit

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A movement is what two events of one commit must agree on: the entry that changes
// a total, and the record that gives the reason. What they do not both say stays zero.
type movement struct {
	kind, id, owner, against string
	change, after            number
}

// pairs matches entries with their records. Events of one commit have the same time,
// so it keeps none for longer than that.
type pairs struct {
	*findings
	at               time.Time
	entries, records map[movement][]*event
}

func newPairs(f *findings) *pairs {
	return &pairs{findings: f, entries: map[movement][]*event{}, records: map[movement][]*event{}}
}

func (p *pairs) entry(e *event, m movement)  { p.match(e, m, p.entries, p.records) }
func (p *pairs) record(e *event, m movement) { p.match(e, m, p.records, p.entries) }

func (p *pairs) match(e *event, m movement, own, others map[movement][]*event) {
	if !e.recordedAt.Equal(p.at) {
		p.close()
		p.at = e.recordedAt
	}
	switch waiting := others[m]; len(waiting) {
	case 0:
		own[m] = append(own[m], e)
	case 1:
		delete(others, m)
	default:
		others[m] = waiting[1:]
	}
}

func (p *pairs) close() {
	p.flagAll(p.entries, "has no record that agrees with it")
	p.flagAll(p.records, "has no entry that agrees with it")
}

func (p *pairs) flagAll(waiting map[movement][]*event, problem string) {
	if len(waiting) == 0 {
		return
	}
	left := slices.Concat(slices.Collect(maps.Values(waiting))...)
	slices.SortFunc(left, func(e, f *event) int { return cmp.Compare(e.position, f.position) })
	for _, e := range left {
		p.blame(Unpaired, e, "%s", problem)
	}
	clear(waiting)
}
