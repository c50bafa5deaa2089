package audit

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
)

// A cut is one database at one instant: how long its log was, and what it had heard of the others.
type cut struct {
	head        int64
	checkpoints map[string]int64 // by source
	parked      map[letter]bool
	later       int64 // the head once every cut had been taken
	traffic
}

type letter struct {
	source   string
	position int64
}

const selectHead = `SELECT coalesce(max(position), 0) FROM events`

// takeCuts takes that of orders last, so it has every request that the other cuts have acted on.
// It may also have acted on answers that they do not have yet: see outran.
func (a *auditor) takeCuts(ctx context.Context) error {
	services := []string{catalog, invoicing, inventory, shipping, wallet, orders}
	for _, service := range services {
		c := &cut{checkpoints: map[string]int64{}, parked: map[letter]bool{}}
		if err := a.inSnapshot(ctx, service, func(tx pgx.Tx) error { return c.read(ctx, tx, service) }); err != nil {
			return fmt.Errorf("reading the checkpoints of %s: %w", service, err)
		}
		a.cuts[service] = c
	}
	for _, source := range services {
		if err := a.pools[source].QueryRow(ctx, selectHead).Scan(&a.cuts[source].later); err != nil {
			return fmt.Errorf("reading the head of %s: %w", source, err)
		}
		for _, consumer := range services {
			a.checkReach(source, consumer)
		}
	}
	return nil
}

func (a *auditor) checkReach(source, consumer string) {
	if heard, head := a.cuts[consumer].checkpoints[source], a.cuts[source].later; heard > head {
		a.flag(LogShort, source, source+"-to-"+consumer, "%s has heard position %d, but the log ends at %d", consumer, heard, head)
	}
}

func (a *auditor) inSnapshot(ctx context.Context, service string, read func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, a.pools[service], pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, read)
}

func (c *cut) read(ctx context.Context, tx pgx.Tx, service string) error {
	rows, _ := tx.Query(ctx, `SELECT name, split_part(name, '-to-', 1), position, paused, coalesce(behind_at, 'epoch'), now() FROM checkpoints`)
	checkpoints, err := pgx.CollectRows(rows, pgx.RowToStructByPos[checkpoint])
	if err != nil {
		return err
	}
	for _, row := range checkpoints {
		c.checkpoints[row.Source] = row.Position
		c.note(service, row)
	}
	if err := c.readLetters(ctx, tx); err != nil {
		return err
	}
	return tx.QueryRow(ctx, selectHead).Scan(&c.head)
}

// readLetters passes over a letter that names no position: it excuses nothing.
func (c *cut) readLetters(ctx context.Context, tx pgx.Tx) error {
	var source string
	var text []byte
	rows, _ := tx.Query(ctx, `SELECT split_part(relay, '-to-', 1), record FROM dead_letters`)
	_, err := pgx.ForEachRow(rows, []any{&source, &text}, func() error {
		var record struct {
			Position int64 `json:"position"`
		}
		if json.Unmarshal(text, &record) == nil {
			c.parked[letter{source, record.Position}] = true
		}
		return nil
	})
	return err
}

// delivered reports whether the consumer's cut must hold its reaction to the event.
func (a *auditor) delivered(e *event, consumer string) bool {
	c := a.cuts[consumer]
	return e.position <= c.checkpoints[e.service] && !c.parked[letter{e.service, e.position}]
}

// outran reports whether the event reacts to one that the source stored just after its cut was taken.
func (a *auditor) outran(e *event, source string) bool {
	text, fromSource := strings.CutPrefix(e.cause, source+":")
	position, err := strconv.ParseInt(text, 10, 64)
	return fromSource && err == nil && a.cuts[source].head < position && position <= a.cuts[source].later
}
