package eventstore

import (
	"context"
	"time"
)

// A Subscription is something that follows a log and can be held: a relay or a read model.
type Subscription interface {
	Name() string
	Status(context.Context) (Status, error)
	// SetPaused holds or releases it in every process, from when it returns and across restarts.
	SetPaused(ctx context.Context, paused bool) error
}

// A Kind is what a subscription does with events.
type Kind string

// The kinds.
const (
	KindRelay      Kind = "relay"
	KindProjection Kind = "projection"
)

// A Status is how a subscription stands.
type Status struct {
	Name, Source, Consumer string
	Kind                   Kind
	Position, Lag          int64
	OldestAge              time.Duration // of the first event that it has not come to
	Paused                 bool

	// Of a relay.
	Duplicates, DeadLetters int64

	// Of a read model.
	Version      int
	Rebuilding   bool
	Rebuilt      int64  // the position that the rebuild has reached
	RebuildError string // why the last one in the background failed
}

// Projections returns the store's read models. A paused one that is behind cannot be read.
func (s *Store) Projections() []Subscription {
	all := make([]Subscription, len(s.projectors))
	for i, p := range s.projectors {
		all[i] = model{p}
	}
	return all
}

type model struct{ p *projector }

func (m model) Name() string { return m.p.Name }

func (m model) Status(ctx context.Context) (Status, error) {
	s := m.p.store
	status := Status{Name: m.p.Name, Kind: KindProjection, Source: s.name, Consumer: s.name}
	err := s.pool.QueryRow(ctx, `
		SELECT p.position, paused, version, r.name IS NOT NULL AND is_rebuilding(name), coalesce(r.position, 0), coalesce(error, '')
		FROM projections p LEFT JOIN rebuilds r USING (name) WHERE name = $1`, m.p.Name,
	).Scan(&status.Position, &status.Paused, &status.Version, &status.Rebuilding, &status.Rebuilt, &status.RebuildError)
	if err != nil {
		return status, s.unavailable(err)
	}
	return status, s.measureLag(ctx, &status)
}

func (m model) SetPaused(ctx context.Context, paused bool) error {
	return m.p.store.execLocked(ctx, m.p.lockName(), `UPDATE projections SET paused = $2 WHERE name = $1`, m.p.Name, paused)
}

func (s *Store) measureLag(ctx context.Context, status *Status) error {
	var head int64
	var oldest *time.Time
	err := s.pool.QueryRow(ctx, `SELECT `+lastPosition+`, (SELECT recorded_at FROM events WHERE position = $1)`,
		status.Position+1).Scan(&head, &oldest)
	if err != nil {
		return s.unavailable(err)
	}
	if status.Lag = max(head-status.Position, 0); oldest != nil {
		status.OldestAge = max(time.Since(*oldest), 0)
	}
	return nil
}
