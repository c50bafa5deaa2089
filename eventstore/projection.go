package eventstore

import (
	"context"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"
)

// A Projection is a read model: one table, computed from the log alone.
type Projection struct {
	// Name is also the table's.
	Name string
	// Version counts from 1, and must change when the table or Apply does. The table is then rebuilt on opening.
	Version int
	// Table creates the table, and Indexes whatever Apply can do without.
	// Neither they nor Apply may name a schema.
	Table, Indexes string
	// Events holds a zero value of each type that Apply wants.
	Events []Event
	// Apply queues the statements that bring the table past the facts.
	// The outcome must not depend on where one batch ends and the next begins.
	Apply func(*pgx.Batch, []Fact)
}

// A Fact is a record with its event decoded.
type Fact struct {
	*Record
	Event Event
}

// Select runs a query on a read model that has reached the head of the log as of the call.
// If the model cannot get there in a few seconds, the error is [ErrUnavailable].
func Select[Row any](ctx context.Context, s *Store, p *Projection, scan pgx.RowToFunc[Row], sql string, args ...any) ([]Row, error) {
	projector, err := s.projector(p.Name)
	if err != nil {
		return nil, err
	}
	if err := projector.reachHead(ctx); err != nil {
		return nil, err
	}
	rows, _ := s.pool.Query(ctx, sql, args...)
	found, err := pgx.CollectRows(rows, scan)
	return found, s.classify(err)
}

// RunProjections keeps the store's read models close to the head until ctx ends.
// Without it they still are right, but each read first does the work that has piled up.
func (s *Store) RunProjections(ctx context.Context) {
	var running sync.WaitGroup
	for _, p := range s.projectors {
		running.Go(func() { p.run(ctx) })
	}
	running.Wait()
}

func (s *Store) projector(name string) (*projector, error) {
	for _, p := range s.projectors {
		if p.Name == name {
			return p, nil
		}
	}
	return nil, fmt.Errorf("the %s store has no read model %s", s.name, name)
}
