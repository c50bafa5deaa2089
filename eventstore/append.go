package eventstore

import (
	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"example.com/till/internal/database"
)

// queueAppend queues the one statement that stores the batch after head, and has it report
// whether head and checkpoints were still current. A batch that stores nothing is only checked.
func (b *batch) queueAppend(queue *pgx.Batch, head mark, current *bool) error {
	scan := func(row pgx.Row) error { return row.Scan(current) }
	if len(b.records) == 0 && len(b.moves) == 0 && b.extras.empty() {
		queue.Queue(`SELECT coalesce((SELECT position = $1 AND hash = $2 FROM events ORDER BY position DESC LIMIT 1), $1 = 0)`,
			head.position, head.hash[:]).QueryRow(scan)
		return nil
	}
	extras, err := json.Marshal(b.extras)
	if err != nil {
		return err
	}
	records, moves := b.records, b.moves
	queue.Queue(`SELECT append_batch($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)`,
		head.position, head.hash[:], b.now,
		database.Column(records, func(r *Record) int64 { return r.Version }),
		database.Column(records, func(r *Record) int16 { return int16(r.SchemaVersion) }),
		database.Column(records, func(r *Record) string { return r.Stream }),
		database.Column(records, func(r *Record) string { return r.Type }),
		database.Column(records, func(r *Record) string { return r.Metadata.CorrelationID }),
		database.Column(records, func(r *Record) string { return r.Metadata.CausationID }),
		database.Column(records, func(r *Record) string { return r.Metadata.RequestID }),
		database.Column(records, func(r *Record) string { return r.Metadata.Actor }),
		database.Column(records, func(r *Record) []byte { return r.Hash[:] }),
		database.Column(records, func(r *Record) []byte { return r.Data }),
		database.Column(moves, func(m *move) string { return m.relay }),
		database.Column(moves, func(m *move) int64 { return m.revision }),
		database.Column(moves, func(m *move) int64 { return m.to.position }),
		database.Column(moves, func(m *move) []byte { return m.to.hash[:] }),
		database.Column(moves, func(m *move) int64 { return m.duplicates }),
		extras,
	).QueryRow(scan)
	return nil
}
