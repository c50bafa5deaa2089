// Package importer brings products and deposits into a shop from CSV, as spreadsheets save it.
//
// A whole file is checked, against the shop too, before anything changes. The id of each movement
// comes from what its row means, so no rerun adds stock or money twice, in whatever form or order
// the file was saved meanwhile.
package importer

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"example.com/till/eventstore"
	"example.com/till/internal/database"
	"example.com/till/services/identity"
)

// inFlight commands fill a writer's batches, yet leave a running server its turns at the log.
const inFlight = 1024

// A Shop is what an import reads and changes.
type Shop struct {
	Catalog, Inventory, Wallet *eventstore.Store
	Identity                   *identity.Service
}

// A Plan is what a file without problems does to a shop.
type Plan struct {
	steps   []step
	summary func() string
}

// A step is what one row does. It describes itself as it was read.
type step interface {
	fmt.Stringer
	apply(context.Context) error
}

func planOf[S step](rows []S, summary func([]S) string) *Plan {
	p := &Plan{steps: make([]step, len(rows)), summary: func() string { return summary(rows) }}
	for i, row := range rows {
		p.steps[i] = row
	}
	return p
}

// Rows describes each row in a line that is safe to print.
func (p *Plan) Rows() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, s := range p.steps {
			if !yield(s.String()) {
				return
			}
		}
	}
}

// Summary counts what the plan does, or has done.
func (p *Plan) Summary() string { return p.summary() }

// Apply carries out the plan. If it fails, importing the file again does the rest.
func (p *Plan) Apply(ctx context.Context, progress func(done, total int64)) error {
	ctx = eventstore.WithMetadata(ctx, eventstore.Metadata{RequestID: uuid.NewString(), Actor: "import"})
	total := int64(len(p.steps))
	var done atomic.Int64
	err := forEach(ctx, len(p.steps), func(ctx context.Context, i int) error {
		err := p.steps[i].apply(ctx)
		if err == nil {
			done.Add(1)
		}
		return err
	}, func() {
		if n := done.Load(); n >= inFlight { // fewer would give no fair rate
			progress(n, total)
		}
	})
	if err != nil {
		return fmt.Errorf("stopped after %d of %d rows: %w\nImport the file again to do the rest; nothing is added twice", done.Load(), total, err)
	}
	progress(total, total)
	return nil
}

// forEach runs do for 0 to n-1, many at once, until one fails. Now and then it calls tick, on the caller's goroutine.
func forEach(ctx context.Context, n int, do func(context.Context, int) error, tick func()) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	for i := 0; i < n && running.Err() == nil; i++ {
		if group.Go(func() error { return do(running, i) }); i%inFlight == 0 {
			tick()
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// current returns each row's stream. It asks the log, since money and stock never rest on a read model.
func current[S, Row any](
	ctx context.Context, store *eventstore.Store, kind *eventstore.Aggregate[S], rows []Row, id func(Row) string,
) ([]eventstore.Versioned[S], error) {
	all := make([]eventstore.Versioned[S], 0, len(rows))
	for chunk := range slices.Chunk(rows, inFlight) {
		found, err := kind.Current(ctx, store, database.Column(chunk, func(row *Row) string { return id(*row) })...)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}
