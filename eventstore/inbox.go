package eventstore

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"example.com/till/internal/database"
)

// An inbox is a relay's checkpoint in its consumer's database.
type inbox struct {
	Mark
	revision   int64
	duplicates int64
	paused     bool
	parked     bool // it may have dead letters
}

const selectInboxes = `
	SELECT name, position, hash, revision, duplicates, paused, EXISTS (SELECT FROM dead_letters WHERE relay = name OFFSET 0)
	FROM checkpoints`

func scanInboxes(rows pgx.Rows) (map[string]inbox, error) {
	inboxes := map[string]inbox{}
	var name string
	var in inbox
	_, err := pgx.ForEachRow(rows, []any{&name, &in.Position, &in.Hash, &in.revision, &in.duplicates, &in.paused, &in.parked}, func() error {
		inboxes[name] = in
		return nil
	})
	return inboxes, err
}

// A move sets a checkpoint, provided that it is still at the revision that the writer knew.
type move struct {
	relay      string
	revision   int64
	to         Mark
	duplicates int64
	parks      bool
}

func (m move) apply(in inbox) inbox {
	in.Mark, in.revision, in.parked = m.to, in.revision+1, in.parked || m.parks
	return in
}

// A correlation is the events of one relay that keep their order among themselves.
type correlation struct{ relay, id string }

type letterRow struct {
	Relay         string `json:"relay"`
	CorrelationID string `json:"correlation_id"`
	Record        string `json:"record"`
	Error         string `json:"error"`
}

// loadParked finds which of the asked correlations have dead letters.
func (b *batch) loadParked(ctx context.Context, db querier) error {
	if len(b.asked) == 0 {
		return nil
	}
	rows, _ := db.Query(ctx, `
		SELECT asked.* FROM unnest($1::text[], $2::text[]) asked (relay, id),
		LATERAL (SELECT FROM dead_letters WHERE relay = asked.relay AND correlation_id = asked.id LIMIT 1) found`,
		database.Column(b.asked, func(c *correlation) string { return c.relay }), database.Column(b.asked, func(c *correlation) string { return c.id }))
	b.parked = map[correlation]bool{}
	var c correlation
	_, err := pgx.ForEachRow(rows, []any{&c.relay, &c.id}, func() error {
		b.parked[c] = true
		return nil
	})
	return err
}

// errRewind tells a relay that its checkpoint is not what it thought, so that it reads it again.
var errRewind = errors.New("the checkpoint is paused or has moved back")

// A delivery is the job of reacting to a stretch of a source's log and moving the checkpoint past it.
type delivery struct {
	relay   *Relay
	from    int64 // the checkpoint must have reached this, or events would be skipped
	to      Mark
	records []*Record // those in the stretch that have a reaction
	failure error     // if set, the records are parked with it
	letter  int64     // if set, the record is this dead letter's, and the checkpoint stays

	txs        []Tx
	errs       []error
	reached    Mark // the checkpoint afterwards
	duplicates int64
}

func (d *delivery) prepare(b *batch) error {
	in := b.inboxes[d.relay.name]
	d.txs, d.errs = make([]Tx, len(d.records)), make([]error, len(d.records))
	for i := range d.records {
		r := d.records[i]
		if d.isDuplicate(r, in) {
			continue
		}
		if in.parked && d.letter == 0 {
			b.asked = append(b.asked, correlation{d.relay.name, r.Metadata.CorrelationID})
		}
		d.txs[i] = Tx{batch: b, metadata: Metadata{
			CorrelationID: r.Metadata.CorrelationID, RequestID: r.Metadata.RequestID,
			CausationID: d.relay.from + ":" + strconv.FormatInt(r.Position, 10),
		}}
		d.errs[i] = d.relay.prepare(&d.txs[i], r)
	}
	return nil
}

// isDuplicate is false for an event from outside that has no position.
func (d *delivery) isDuplicate(r *Record, in inbox) bool {
	return d.letter == 0 && 0 < r.Position && r.Position <= in.Position
}

func (d *delivery) decide(b *batch) error {
	in := b.inboxes[d.relay.name]
	in.Mark = b.checkpoint(d.relay.name)
	m := move{relay: d.relay.name, revision: in.revision, to: in.Mark}
	if d.letter != 0 {
		b.extras.Unparked = append(b.extras.Unparked, d.letter)
	} else if in.paused || in.Position < d.from {
		return errRewind
	}
	for i := range d.records {
		if err := d.handle(b, i, in, &m); err != nil {
			return err
		}
	}
	if d.to.Position > m.to.Position && d.relay.intake == nil {
		m.to = d.to
	}
	b.moves, d.reached, d.duplicates = append(b.moves, m), m.to, m.duplicates
	return nil
}

func (d *delivery) handle(b *batch, i int, in inbox, m *move) error {
	r := d.records[i]
	switch {
	case d.isDuplicate(r, in):
		m.duplicates++
		return nil
	case d.letter == 0 && b.parked[correlation{d.relay.name, r.Metadata.CorrelationID}]:
		return b.park(m, r, "")
	case d.failure != nil:
		return b.park(m, r, d.failure.Error())
	case d.errs[i] != nil:
		return d.errs[i]
	}
	return d.txs[i].decide()
}

// checkpoint returns where the relay stands after the jobs staged so far.
func (b *batch) checkpoint(relay string) Mark {
	at := b.inboxes[relay].Mark
	for _, m := range b.moves {
		if m.relay == relay {
			at = m.to
		}
	}
	return at
}

func (b *batch) park(m *move, r *Record, cause string) error {
	record, err := json.Marshal(r)
	b.extras.Parked = append(b.extras.Parked, letterRow{m.relay, r.Metadata.CorrelationID, string(record), storable(cause)})
	m.parks = true
	return err
}

func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
