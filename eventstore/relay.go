package eventstore

import (
	"context"
	"errors"
	"fmt"
)

const maxTries = 5

// A Reaction is what a store does about one type of event in another log.
type Reaction struct {
	event Event
	react func(*Tx, Event) Decide
}

// On makes a reaction of a function that turns an event into a command.
// An error from its decision is a failure, not an answer: record a refusal as an event.
func On[E Event](react func(*Tx, E) Decide) Reaction {
	return Reaction{*new(E), func(tx *Tx, event Event) Decide { return react(tx, event.(E)) }}
}

// EventType returns the type of event that it answers.
func (r Reaction) EventType() string { return r.event.EventType() }

// A Relay hands the events of a source's log to a consumer's reactions, once each and in order.
// Any number of processes may run the same relay: its checkpoint, which is committed together
// with what the reactions append, settles whose delivery counts. Run it with [RunRelays].
type Relay struct {
	*checkpoint
	consumer  *Store
	reactions map[string]Reaction
	cursor    cursor
	eager     bool
	intake    *Intake // if set, it feeds the reactions instead, and the checkpoint stays
}

// NewRelay registers the relay "source-to-consumer"; a new one starts at the first event.
// If the source's log no longer matches the checkpoint, the source is halted: see [HaltError].
func NewRelay(ctx context.Context, source, consumer *Store, reactions ...Reaction) (*Relay, error) {
	c, err := newCheckpoint(ctx, source, &consumer.home)
	if err != nil {
		return nil, err
	}
	return relayFrom(c, consumer, reactions)
}

func relayFrom(c *checkpoint, consumer *Store, reactions []Reaction) (*Relay, error) {
	r := &Relay{checkpoint: c, consumer: consumer, reactions: map[string]Reaction{}}
	for _, reaction := range reactions {
		eventType := reaction.event.EventType()
		if _, taken := r.reactions[eventType]; taken {
			return nil, fmt.Errorf("relay %s has two reactions to %s", r.name, eventType)
		}
		r.reactions[eventType] = reaction
	}
	return r, nil
}

// Hurry has the relay deliver at once what other processes write, instead of leaving that to them
// for a second. It is for when they do not run the relay, and must come before [RunRelays].
func (r *Relay) Hurry() { r.eager = true }

// Source returns the name of the source's log.
func (r *Relay) Source() string { return r.from }

// Status returns how the relay stands.
func (r *Relay) Status(ctx context.Context) (Status, error) {
	return r.status(ctx, r.cursor.position.Load())
}

// Drain returns once the relay has handled all that the source holds now, or is paused.
func (r *Relay) Drain(ctx context.Context) error {
	if r.intake != nil {
		return r.intake.drain(ctx)
	}
	head, err := r.source.Head(ctx)
	for err == nil {
		var in inbox
		if in, err = r.stored(ctx); err == nil && (in.paused || max(in.Position, r.cursor.position.Load()) >= head) {
			return nil
		}
		if err == nil && !sleep(ctx, drainInterval) {
			err = ctx.Err()
		}
	}
	return err
}

func (r *Relay) prepare(tx *Tx, record *Record) error {
	reaction, known := r.reactions[record.Type]
	if !known {
		return fmt.Errorf("relay %s has no reaction to %s", r.name, record.Type)
	}
	var event Event
	if err := guard(func() (err error) { event, err = record.Decode(reaction.event); return err }); err != nil {
		return err
	}
	return tx.prepare(func(tx *Tx) Decide { return reaction.react(tx, event) })
}

// deliver has the consumer react to records, which lie before to. It narrows a failure down
// to the event that causes it and parks that, so it fails only for an outage or errRewind.
func (r *Relay) deliver(records []*Record, to Mark) error {
	d := &delivery{relay: r, from: r.cursor.stored.Position, to: to, records: records}
	err := r.submit(d)
	if !isOwnFault(err) || len(records) == 0 {
		return err
	}
	if half := len(records) / 2; half > 0 {
		if err := r.deliver(records[:half], records[half-1].mark()); err != nil {
			return err
		}
		return r.deliver(records[half:], to)
	}
	for try := 1; try < maxTries && isOwnFault(err); try++ {
		err = r.submit(d)
	}
	if !isOwnFault(err) {
		return err
	}
	r.consumer.logger.Error("parking a dead letter", "relay", r.name, "position", records[0].Position,
		"correlation_id", records[0].Metadata.CorrelationID, "request_id", records[0].Metadata.RequestID, "error", err)
	d.failure = err
	return r.submit(d)
}

func (r *Relay) submit(d *delivery) error {
	err := r.consumer.writer.submit(d, r.consumer.writer.deliveries)
	if err == nil && d.letter == 0 && r.intake == nil {
		r.cursor.stored, r.cursor.yielding = d.reached, d.duplicates >= yieldAt
	}
	return err
}

// isOwnFault reports whether a delivery failed because of an event in it.
func isOwnFault(err error) bool {
	return err != nil && !errors.Is(err, ErrUnavailable) && !errors.Is(err, ErrOverloaded) && !errors.Is(err, errRewind)
}
