package backup

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/database"
)

const maxAttempts = 5

// errLockLost means that a writer took the backup for a frozen process, and went on.
var errLockLost = errors.New("the writers could not all be held at once")

// An instant is a snapshot of each database, with no event stored between the first and the last.
// Relays run both ways, so snapshots taken in any order would hold reactions without their causes.
type instant struct {
	time      time.Time
	snapshots []*snapshot
}

type snapshot struct {
	Database
	reader  *pgx.Conn // in the transaction that has the snapshot
	holder  *pgx.Conn // holds the log's writers; nil without a log
	version int       // the server's major one
	head    *Head
}

func (shop Shop) takeInstant(ctx context.Context) (*instant, error) {
	for attempt := 1; ; attempt++ {
		at := &instant{}
		err := at.take(ctx, shop.Databases)
		if err == nil {
			return at, nil
		}
		if at.close(ctx); !errors.Is(err, errLockLost) || attempt == maxAttempts || ctx.Err() != nil {
			return nil, err
		}
		shop.Logger.Warn("taking the instant again", "error", err)
	}
}

// take does each step in every database before the next. Writers wait from the second to the last.
func (at *instant) take(ctx context.Context, databases []Database) error {
	for _, d := range databases {
		at.snapshots = append(at.snapshots, &snapshot{Database: d})
	}
	for _, step := range []func(*snapshot, context.Context) error{(*snapshot).open, (*snapshot).hold, (*snapshot).fix, (*snapshot).release} {
		for _, s := range at.snapshots {
			if err := step(s, ctx); err != nil {
				return fmt.Errorf("the %s database: %w", s.Service, err)
			}
		}
	}
	at.time = time.Now().UTC().Truncate(time.Second)
	return nil
}

func (at *instant) close(ctx context.Context) {
	for _, s := range at.snapshots {
		for _, conn := range []*pgx.Conn{s.reader, s.holder} {
			if conn != nil {
				_ = conn.Close(ctx) // neither has written anything
			}
		}
	}
}

// open begins the transaction, which has no snapshot until its first query. It locks the tables
// now, because one that a rebuild swapped in afterwards would show that snapshot too few rows.
func (s *snapshot) open(ctx context.Context) (err error) {
	if s.reader, err = database.Connect(ctx, s.Config); err != nil {
		return err
	}
	var tables *string
	err = s.reader.QueryRow(ctx, `
		SELECT string_agg(quote_ident(tablename), ', '), current_setting('server_version_num')::int / 10000
		FROM pg_tables WHERE schemaname = current_schema()`).Scan(&tables, &s.version)
	if err != nil {
		return err
	}
	if tables == nil {
		return errors.New("it is empty, so there is no shop here; give the settings that \"till serve\" has")
	}
	_, err = s.reader.Exec(ctx, `BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; `+noIdleTimeout+`; LOCK `+*tables+` IN ACCESS SHARE MODE`)
	if err == nil && s.Logged {
		s.holder, err = database.Connect(ctx, s.Config)
	}
	return err
}

func (s *snapshot) hold(ctx context.Context) (err error) {
	if s.Logged {
		_, err = s.holder.Exec(ctx, `BEGIN; SELECT take_lock('log')`)
	}
	return err
}

// fix runs the transaction's first query.
func (s *snapshot) fix(ctx context.Context) error {
	if !s.Logged {
		_, err := s.reader.Exec(ctx, `SELECT`)
		return err
	}
	s.head = &Head{}
	err := s.reader.QueryRow(ctx, `SELECT position, encode(hash, 'hex') FROM events ORDER BY position DESC LIMIT 1`).Scan(&s.head.Position, &s.head.Hash)
	if errors.Is(err, pgx.ErrNoRows) {
		s.head, err = nil, nil
	}
	return err
}

// release proves that the lock was held throughout: it is lost only with the backend, which then cannot answer.
func (s *snapshot) release(ctx context.Context) error {
	if !s.Logged {
		return nil
	}
	if _, err := s.holder.Exec(ctx, `ROLLBACK`); err != nil {
		return fmt.Errorf("%w: %w", errLockLost, err)
	}
	return s.holder.Close(ctx)
}
