package eventstore

import "context"

// A Versioned is a state, and how many events it has folded.
type Versioned[S any] struct {
	State   S
	Version int64
}

// Current is [Aggregate.Get] for streams that are read often. It is a command that appends nothing,
// so all waiting callers share the writer's cache and one check that the cache is current.
// Unlike [Store.Do], it gives up as soon as ctx ends.
func (a *Aggregate[S]) Current(ctx context.Context, log Doer, ids ...string) ([]Versioned[S], error) {
	streams, found := make([]Stream[S], len(ids)), make([]Versioned[S], len(ids))
	err := log.look(ctx, func(tx *Tx) Decide {
		for i, id := range ids {
			streams[i] = a.Load(tx, id)
		}
		return func() error {
			for i, stream := range streams {
				found[i] = Versioned[S]{stream.State(), stream.Version()}
			}
			return nil
		}
	})
	if err != nil {
		return nil, err // the writer may still be filling found
	}
	return found, nil
}

func (s *Store) look(ctx context.Context, command Command) error {
	return s.writer.submitUntil(ctx, s.writer.commands, &commandJob{ctx: ctx, command: command})
}

func (m *Memory) look(ctx context.Context, command Command) error { return m.Do(ctx, command) }
