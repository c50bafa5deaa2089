package eventstore

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"
)

// A Command names the streams that it needs, with [Aggregate.Load], and returns its decision.
// The store loads the streams of all waiting commands at once. It may run either half again,
// so neither may do I/O, and only what the last run assigned counts.
type Command func(*Tx) Decide

// Decide reads the named streams and appends to them. If it returns an error or panics,
// nothing that it appended is stored. A nil Decide does nothing.
type Decide func() error

// Do runs the command and returns its decision's error once the outcome is durable.
// After [ErrUnavailable] the command may or may not have taken effect.
// Cancelling ctx withdraws a command only while it is still queued.
func (s *Store) Do(ctx context.Context, command Command) error {
	j := &commandJob{ctx: ctx, command: command}
	return s.writer.submit(j, s.writer.commands)
}

type commandJob struct {
	ctx     context.Context
	command Command
	tx      Tx
}

func (j *commandJob) prepare(b *batch) error {
	if err := j.ctx.Err(); err != nil {
		return err
	}
	j.tx = Tx{batch: b, metadata: metadataOf(j.ctx)}
	return j.tx.prepare(j.command)
}

func (j *commandJob) decide(*batch) error { return j.tx.decide() }

// A Tx is one run of one command.
type Tx struct {
	batch    *batch
	metadata Metadata
	slots    []*slot // part of the batch's named
	decision Decide
	deciding bool
	err      error // the first event or note that could not be stored
}

// Now is the time that the command's events are recorded with. It never decreases within a log.
func (tx *Tx) Now() time.Time { return tx.batch.now }

func (tx *Tx) prepare(command Command) error {
	first := len(tx.batch.named)
	return guard(func() error {
		tx.decision = command(tx)
		tx.slots = tx.batch.named[first:]
		tx.metadata.Actor = cmp.Or(tx.metadata.Actor, systemActor)
		return nil
	})
}

func (tx *Tx) name(f folder, aggregate, id string) *slot {
	if tx.deciding {
		panic("eventstore: " + aggregate + "-" + id + " must be loaded before the decision, not by it")
	}
	tx.metadata.CorrelationID = cmp.Or(tx.metadata.CorrelationID, id)
	return tx.batch.slot(f, aggregate, id)
}

func (tx *Tx) decide() error {
	for _, s := range tx.slots {
		if s.err != nil {
			return s.err
		}
	}
	if err := tx.metadata.check(); err != nil || tx.decision == nil {
		return err
	}
	tx.deciding = true
	err := guard(tx.decision)
	tx.deciding = false
	return cmp.Or(tx.err, err)
}

func (tx *Tx) mustBeDeciding() {
	if !tx.deciding {
		panic("eventstore: a stream can be used only inside its command's decision")
	}
}

func (tx *Tx) append(s *slot, event Event) {
	eventType := event.EventType()
	data, err := encode(event)
	// The very type, since Evolve would fold a pointer now and the decoded value after a restart.
	if reflect.TypeOf(named(s.folder.known(), eventType)) != reflect.TypeOf(event) {
		err = fmt.Errorf("%T is not among the Events of %s", event, s.stream)
	}
	if err != nil {
		tx.err = cmp.Or(tx.err, fmt.Errorf("%s cannot be stored: %w", eventType, err))
		return
	}
	tx.batch.append(s, Record{
		Stream: s.stream, Version: s.version + 1, Type: eventType, SchemaVersion: schemaVersion(event),
		Data: data, Metadata: tx.metadata, RecordedAt: tx.batch.now, event: event,
	})
}
