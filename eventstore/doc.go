// Package eventstore keeps event-sourced aggregates in Postgres. It knows no business.
//
// A [Store] is one append-only log in one database. It promises, for any number of
// processes on that database:
//
//   - A command given to [Store.Do] is decided against the current state of every stream
//     that it names, and all that it appends is stored atomically or not at all.
//     Its answer, a refusal too, is returned only after the commit.
//   - Positions count from 1, without gaps and in commit order: whoever has read
//     position n has been shown all before it. Each event is hashed onto its predecessor.
//   - A [Relay] hands one log's events to another store's reactions, in order, with
//     exactly one effect. An event that keeps failing is parked, never dropped.
//   - A query through [Select] sees every event that was committed before it began.
//
// Commands that wait at the same time share one load and one commit, so throughput
// grows with concurrency, on one hot stream as on many.
package eventstore
