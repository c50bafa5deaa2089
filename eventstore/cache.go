package eventstore

// A cache holds the streams that the writer used lately, each current as of the writer's head.
// It keeps two generations and drops the older one, but only between batches,
// so that a batch never meets two slots for one stream.
type cache struct {
	young, old map[string]*slot
	weight     int // of young
	limit      int // of all
}

const longStream = 8 // events

func newCache(limit int) *cache {
	return &cache{young: map[string]*slot{}, old: map[string]*slot{}, limit: limit}
}

// peek returns the stream's slot, or nil, without counting that as a use.
func (c *cache) peek(stream string) *slot {
	if s := c.young[stream]; s != nil {
		return s
	}
	return c.old[stream]
}

func (c *cache) use(stream []byte) *slot {
	s := c.young[string(stream)]
	if s == nil {
		if s = c.old[string(stream)]; s != nil {
			c.add(s)
		}
	}
	return s
}

func (c *cache) add(s *slot) {
	c.young[s.stream] = s
	c.weight += s.weight
}

func (c *cache) drop(s *slot) {
	delete(c.young, s.stream)
	delete(c.old, s.stream)
}

// trim gives each generation a quarter of the limit. The other half is for long streams, which are
// slow to load, and which a flood of short ones would otherwise push out between their uses.
func (c *cache) trim() {
	if c.weight <= c.limit/4 {
		return
	}
	spared := 0
	for stream, s := range c.old {
		if s.version >= longStream && spared+s.weight <= c.limit/2 && c.young[stream] == nil {
			c.young[stream], spared = s, spared+s.weight
		}
	}
	clear(c.old)
	c.young, c.old, c.weight = c.old, c.young, 0
}

func (c *cache) clear() { *c = *newCache(c.limit) }
