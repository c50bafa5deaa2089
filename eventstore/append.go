package eventstore

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"example.com/till/internal/database"
)

// append commits the batch, or returns errConflict or errNotNew if it was decided on what does not hold.
// A small batch is one statement. A large one has that statement do all but its events, which it then copies.
func (w *writer) append(ctx context.Context, conn *pgx.Conn, b *batch, inTransaction bool) error {
	b.seal(w.head)
	inserted, copies := b.records, len(b.records) >= copyFrom
	var queue pgx.Batch
	if copies {
		if inserted = nil; !inTransaction {
			queue.Queue("BEGIN")
		}
	}
	var verdict string
	if err := b.queueAppend(&queue, w.head, b.unproven(copies), inserted, &verdict); err != nil {
		return err
	}
	if inTransaction && !copies {
		queue.Queue("COMMIT")
	}
	switch err := conn.SendBatch(ctx, &queue).Close(); {
	case err != nil:
		return err
	case verdict == "conflict":
		return errConflict
	case verdict == "not new":
		return errNotNew
	case !copies:
		return nil
	}
	err := copyAndCommit(ctx, conn, &w.buffer, b.records)
	if len(b.guessed) > 0 && isVersionTaken(err) {
		_, err = conn.Exec(ctx, "ROLLBACK")
		return cmp.Or(err, errNotNew)
	}
	return err
}

// queueAppend queues append_batch. A batch that stores nothing is only checked, without the lock.
func (b *batch) queueAppend(queue *pgx.Batch, head Mark, guessed []string, records []Record, verdict *string) error {
	scan := func(row pgx.Row) error { return row.Scan(verdict) }
	if len(b.records) == 0 && len(b.moves) == 0 && b.extras.empty() {
		queue.Queue(`SELECT CASE
			WHEN coalesce((SELECT position <> $1 OR hash <> $2 FROM events ORDER BY position DESC LIMIT 1), $1 > 0) THEN 'conflict'
			WHEN cardinality($3::text[]) > 0 AND EXISTS (SELECT FROM events WHERE stream = ANY ($3)) THEN 'not new'
			ELSE 'stored' END`, head.Position, head.Hash[:], guessed).QueryRow(scan)
		return nil
	}
	extras, err := json.Marshal(b.extras)
	if err != nil {
		return err
	}
	moves := b.moves
	queue.Queue(`SELECT append_batch($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)`,
		head.Position, head.Hash[:], guessed, b.now,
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
		database.Column(moves, func(m *move) int64 { return m.to.Position }),
		database.Column(moves, func(m *move) []byte { return m.to.Hash[:] }),
		database.Column(moves, func(m *move) int64 { return m.duplicates }),
		extras,
	).QueryRow(scan)
	return nil
}
