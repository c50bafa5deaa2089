// Package inspect shows the services' logs to an operator, the same over HTTP and on the command line.
// It only reads.
package inspect

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"example.com/till/aggregates/refusal"
	"example.com/till/eventstore"
)

// A Log is a service's store, with the aggregates that live in it.
type Log struct {
	*eventstore.Store
	Aggregates []eventstore.AnyAggregate
}

// Logs are those of all services.
type Logs []Log

// Named returns a service's log.
func (logs Logs) Named(service string) (Log, error) {
	return Find("service with a log", service, logs, Log.Name)
}

// Stores returns the logs' stores.
func (logs Logs) Stores() (all []*eventstore.Store) {
	for _, log := range logs {
		all = append(all, log.Store)
	}
	return all
}

// Projections returns the read models of all logs.
func (logs Logs) Projections() (all []eventstore.Subscription) {
	for _, log := range logs {
		all = append(all, log.Projections()...)
	}
	return all
}

// Projection returns a read model, and the log that feeds it.
func (logs Logs) Projection(name string) (Log, eventstore.Subscription, error) {
	model, err := Find("read model", name, logs.Projections(), eventstore.Subscription.Name)
	for _, log := range logs {
		if slices.Contains(log.Projections(), model) {
			return log, model, nil
		}
	}
	return Log{}, nil, err
}

// Find returns the item with the name, or a refusal that lists the names there are.
func Find[Item any](kind, name string, items []Item, nameOf func(Item) string) (none Item, _ error) {
	names := make([]string, len(items))
	for i, item := range items {
		if names[i] = nameOf(item); names[i] == name {
			return item, nil
		}
	}
	return none, refusal.New(refusal.NotFound, "there is no %s called %q; there are %s", kind, name, strings.Join(names, ", "))
}

// An Event is a record as it is shown.
type Event struct {
	Service       string              `json:"service"`
	Position      int64               `json:"position"`
	Stream        string              `json:"stream"`
	Version       int64               `json:"version"`
	Type          string              `json:"type"`
	SchemaVersion int                 `json:"schema_version"`
	Data          json.RawMessage     `json:"data"`
	Metadata      eventstore.Metadata `json:"metadata"`
	RecordedAt    time.Time           `json:"recorded_at"`
	Hash          string              `json:"hash"`
}

// Show returns a service's record as it is shown.
func Show(service string, r eventstore.Record) Event {
	return Event{service, r.Position, r.Stream, r.Version, r.Type, r.SchemaVersion, r.Data, r.Metadata, r.RecordedAt, r.Hash.String()}
}

// A State is an aggregate after some of its stream's events.
type State struct {
	Stream  string `json:"stream"`
	Version int64  `json:"version"`
	State   any    `json:"state"`
}

// State folds a stream up to a version and a time. The zero of either sets no bound.
func (l Log) State(ctx context.Context, stream string, version int64, at time.Time) (found State, err error) {
	last, err := l.Version(ctx, stream)
	switch {
	case err != nil:
		return found, err
	case version > last:
		return found, refusal.OfField(refusal.NotFound, "version", "%s has only %d events", stream, last)
	case version == 0:
		version = last
	}
	if !at.IsZero() {
		if last, err = l.versionAsOf(ctx, stream, at); err != nil {
			return found, err
		}
	}
	for _, aggregate := range l.Aggregates {
		if aggregate.Owns(stream) {
			found.Stream = stream
			found.State, found.Version, err = aggregate.StateAt(ctx, l.Store, stream, min(version, last))
			return found, err
		}
	}
	return found, refusal.New(refusal.NotFound, "no aggregate of %s folds the stream %q", l.Name(), stream)
}

func (l Log) versionAsOf(ctx context.Context, stream string, at time.Time) (int64, error) {
	position, err := l.PositionBefore(ctx, at.Add(time.Nanosecond))
	if err != nil {
		return 0, err
	}
	return l.VersionAt(ctx, stream, position)
}

// Version returns how many events a stream has, and refuses one that has none.
func (l Log) Version(ctx context.Context, stream string) (int64, error) {
	heads, err := l.Streams(ctx, stream, "", 1)
	if err != nil {
		return 0, err
	}
	if len(heads) == 0 || heads[0].Stream != stream {
		return 0, refusal.New(refusal.NotFound, "%s has no stream %q", l.Name(), stream)
	}
	return heads[0].Version, nil
}
