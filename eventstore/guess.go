package eventstore

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
)

// Most streams that the cache lacks are about to be begun. While that has been so for an aggregate,
// the writer takes them to be new without a look, and has the append prove it.
//
// streaks counts, for each aggregate, how many such streams in a row were new.
type streaks map[folder]int

// A wrong guess costs the whole batch, so the more guesses it makes, the longer a streak it needs.
const streakPerGuess = 8

var errNotNew = errors.New("a stream that was taken to be new has events")

// sort tells the slots that may be taken to be new from those that must be loaded.
func (s streaks) sort(missing []*slot) (guessed, unknown []*slot) {
	for _, slot := range missing {
		if slot.err == nil && s[slot.folder] >= streakPerGuess*len(missing) {
			guessed = append(guessed, slot)
		} else {
			unknown = append(unknown, slot)
		}
	}
	return guessed, unknown
}

func (s streaks) learn(f folder, wasNew bool) {
	if wasNew {
		s[f]++
	} else {
		s[f] = 0
	}
}

// unproven returns the guessed streams that the append must look for. In a large batch,
// those that are begun need no look: the table's unique index refuses a second first version.
func (b *batch) unproven(large bool) (streams []string) {
	for _, s := range b.guessed {
		if !large || s.version == 0 {
			streams = append(streams, s.stream)
		}
	}
	return streams
}

func isVersionTaken(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.ConstraintName == "events_stream_version_key"
}
