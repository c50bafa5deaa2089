package eventstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrRebuilding means that a rebuild cannot start before another has ended.
var ErrRebuilding = errors.New("a rebuild is already running")

// Progress hears how far a rebuild has come in the log. It may be nil.
type Progress func(position, head int64)

// Rebuild fills a new table for a read model beside the live one, catches up and swaps it in.
// Readers see no gap and never an older state, and no event is relayed again.
// A rebuild that is killed leaves the live table as it was.
func (s *Store) Rebuild(ctx context.Context, name string, progress Progress) error {
	r, err := s.beginRebuild(ctx, name, progress)
	if err != nil {
		return err
	}
	defer r.end()
	return r.replace(ctx)
}

// StartRebuild is [Store.Rebuild] in the background, until the store is closed.
// [Store.Projections] shows how it goes.
func (s *Store) StartRebuild(ctx context.Context, name string) error {
	r, err := s.beginRebuild(ctx, name, nil)
	if err != nil {
		return err
	}
	s.running.Go(func() {
		defer r.end()
		if err := r.replace(s.life); err != nil {
			s.logger.Error("a rebuild failed", "name", name, "error", err)
			r.recordFailure(err)
		}
	})
	return nil
}

// A rebuild is a read model being computed afresh, in a schema of its own.
type rebuild struct {
	*projector
	claim    pgx.Tx // holds the right to rebuild for as long as this process lives
	live     string // the quoted schemas
	scratch  string
	reached  int64
	progress Progress
}

func (s *Store) beginRebuild(ctx context.Context, name string, progress Progress) (*rebuild, error) {
	p, err := s.projector(name)
	if err != nil {
		return nil, err
	}
	if !s.rebuilding.TryLock() { // two would take all the pool's connections
		return nil, fmt.Errorf("%w in the %s database", ErrRebuilding, s.name)
	}
	// The schema's name is new each time, so that a run that has lost its claim cannot write into the next one's table.
	r := &rebuild{projector: p, progress: progress, scratch: "rebuild_" + strings.ToLower(rand.Text())}
	if r.claim, err = s.pool.Begin(ctx); err == nil {
		err = r.prepare(ctx)
	}
	if err != nil {
		r.end()
		return nil, err
	}
	return r, nil
}

func (r *rebuild) prepare(ctx context.Context) error {
	var claimed bool
	// The simple protocol leaves no portal open, whose snapshot would hold back vacuum.
	err := r.claim.QueryRow(ctx, `SELECT claim_rebuild($1), quote_ident(current_schema()), set_config('idle_in_transaction_session_timeout', '0', true)`,
		pgx.QueryExecModeSimpleProtocol, r.Name).Scan(&claimed, &r.live, nil)
	if err != nil {
		return err
	}
	if !claimed {
		return fmt.Errorf("%w for %s", ErrRebuilding, r.Name)
	}
	return r.inScratch(ctx, func(tx pgx.Tx) error {
		var abandoned string
		if err := tx.QueryRow(ctx, `DELETE FROM `+r.live+`.rebuilds WHERE name = $1 RETURNING scratch`, r.Name).Scan(&abandoned); err == nil {
			if _, err := tx.Exec(ctx, `DROP SCHEMA IF EXISTS `+pgx.Identifier{abandoned}.Sanitize()+` CASCADE`); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(ctx, `INSERT INTO `+r.live+`.rebuilds (name, scratch) VALUES ($1, $2)`, r.Name, r.scratch); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `CREATE SCHEMA `+r.scratch+`;`+r.Table)
		return err
	})
}

// inScratch runs a transaction in which the model's own statements reach the new table.
func (r *rebuild) inScratch(ctx context.Context, run func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, r.store.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL search_path = `+r.scratch+`, `+r.live); err != nil {
			return err
		}
		return run(tx)
	})
}

// end drops what is left of the new table. If it cannot, the next rebuild does.
func (r *rebuild) end() {
	defer r.store.rebuilding.Unlock()
	if r.claim == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if _, err := r.store.pool.Exec(ctx, `DROP SCHEMA IF EXISTS `+r.scratch+` CASCADE`); err == nil {
		_, _ = r.store.pool.Exec(ctx, `DELETE FROM rebuilds WHERE scratch = $1 AND error = ''`, r.scratch)
	}
	_ = r.claim.Rollback(ctx)
}

func (r *rebuild) recordFailure(cause error) {
	_, _ = r.store.pool.Exec(r.store.life, `UPDATE rebuilds SET error = $2 WHERE scratch = $1`, r.scratch, storable(cause.Error()))
}

// upgrade rebuilds a model that another release made, or waits for the process that is doing so.
func (p *projector) upgrade(ctx context.Context) error {
	for {
		var stored int
		err := p.store.pool.QueryRow(ctx, `SELECT version FROM projections WHERE name = $1`, p.Name).Scan(&stored)
		if err != nil || stored == p.Version {
			return err
		}
		p.store.logger.Info("rebuilding a read model", "name", p.Name, "from_version", stored, "to_version", p.Version)
		if err = p.store.Rebuild(ctx, p.Name, nil); !errors.Is(err, ErrRebuilding) {
			return err
		}
		sleep(ctx, p.store.pollInterval)
	}
}
