package eventstore

// scratch is the part of a batch whose memory the next one uses again.
type scratch struct {
	named     []*slot          // by all commands, in order
	missing   map[string]*slot // named, but not cached
	records   []Record
	undo      []change // one for each record
	committed []Committed
	name      []byte
}

const maxScratch = 1 << 14 // streams; a map that has held more would slow every later batch

func newScratch() scratch { return scratch{missing: map[string]*slot{}} }

func (s scratch) emptied() scratch {
	if len(s.named) > maxScratch {
		return newScratch()
	}
	clear(s.missing)
	return scratch{emptied(s.named), s.missing, emptied(s.records), emptied(s.undo), emptied(s.committed), s.name}
}

func emptied[E any](used []E) []E {
	clear(used)
	return used[:0]
}
