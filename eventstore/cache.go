package eventstore

import "slices"

// A cache holds the streams that the writer used lately, each current as of the writer's head.
// It keeps two generations and drops the older one whole, and only between batches,
// so that a batch never meets two slots for one stream.
type cache struct {
	young, old map[string]*slot
	weight     int // of young
	limit      int // of both

	streaks map[folder]int // of streams that were looked for and turned out to be new
}

func newCache(limit int) *cache {
	return &cache{young: map[string]*slot{}, old: map[string]*slot{}, limit: limit, streaks: map[folder]int{}}
}

// peek returns the stream's slot, or nil, without counting that as a use.
func (c *cache) peek(stream string) *slot {
	if s := c.young[stream]; s != nil {
		return s
	}
	return c.old[stream]
}

func (c *cache) use(stream string) *slot {
	s := c.young[stream]
	if s == nil {
		if s = c.old[stream]; s != nil {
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

func (c *cache) trim() {
	if c.weight > c.limit/2 {
		clear(c.old)
		c.young, c.old, c.weight = c.old, c.young, 0
	}
}

func (c *cache) clear() { *c = *newCache(c.limit) }

// Most streams that the cache lacks are about to be begun. While that has been so for an
// aggregate, a small batch saves a round trip by leaving the look to its append.
const (
	trustedStreak = 8
	maxGuesses    = 16 // a large batch would save little, and lose much by a wrong guess
)

func (c *cache) expectsNew(slots []*slot) bool {
	return len(slots) <= maxGuesses && !slices.ContainsFunc(slots, func(s *slot) bool {
		return s.err != nil || c.streaks[s.folder] < trustedStreak
	})
}

// learn takes note of a slot that has just been loaded.
func (c *cache) learn(s *slot) {
	if s.version == 0 {
		c.streaks[s.folder]++
	} else {
		c.streaks[s.folder] = 0
	}
}
