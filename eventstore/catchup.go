package eventstore

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// A writer that is further behind than this forgets its cache instead of updating it.
const maxCatchUp = 20_000 // events

// lockAndCatchUp opens a transaction that holds the log, and takes in what others have written.
func (w *writer) lockAndCatchUp(ctx context.Context, conn *pgx.Conn) error {
	var queue pgx.Batch
	var head logHead
	if conn.PgConn().TxStatus() == 'I' { // a large batch that failed has left its transaction open
		queue.Queue("BEGIN")
	}
	queue.Queue("SELECT take_lock('log')")
	queue.Queue(selectInboxes).Query(func(rows pgx.Rows) (err error) {
		w.inboxes, err = scanInboxes(rows)
		return err
	})
	queue.Queue(selectHead, w.head.Position).QueryRow(head.scan)
	queue.Queue(`SELECT sealed_until FROM log`).QueryRow(func(row pgx.Row) error { return row.Scan(&w.sealed) })
	var news []Record // what others have written is usually little, and then needs no round trip of its own
	queue.Queue(`SELECT `+recordColumns+` FROM events WHERE position > $1 ORDER BY position LIMIT $2`,
		w.head.Position, w.store.pageSpan.Load()).Query(func(rows pgx.Rows) (err error) {
		news, _, err = collectRecords(rows, nil)
		return err
	})
	if err := conn.SendBatch(ctx, &queue).Close(); err != nil {
		return err
	}
	if err := w.store.confirm(w.head, head.probed); err != nil || head.Position == w.head.Position {
		return err
	}
	w.contended = time.Now()
	if w.store.tail.announce(head.Position); int64(len(news)) == head.Position-w.head.Position {
		w.store.tail.add(news, false)
	}
	if err := w.refreshCache(ctx, conn, head.Position); err != nil {
		return err
	}
	w.head, w.headTime = head.Mark, head.at
	return nil
}

func (w *writer) refreshCache(ctx context.Context, conn *pgx.Conn, head int64) error {
	if head-w.head.Position > maxCatchUp {
		w.cache.clear()
		return nil
	}
	for after := w.head.Position; after < head; {
		page, err := w.store.fetch(ctx, conn, Query{After: after}, head)
		if err != nil {
			return err
		}
		for _, r := range page.records {
			if s := w.cache.peek(r.Stream); s != nil {
				if s.replay(r); s.err != nil {
					w.cache.drop(s)
				}
			}
		}
		after = page.through
	}
	return nil
}

// A logHead is the last event of a log, and the hash at a position that the reader knew.
type logHead struct {
	Mark
	at     time.Time
	probed Hash
}

const selectHead = `
	SELECT coalesce(position, 0), hash, coalesce(recorded_at, 'epoch'), (SELECT hash FROM events WHERE position = $1)
	FROM (SELECT) one LEFT JOIN (SELECT position, hash, recorded_at FROM events ORDER BY position DESC LIMIT 1) last ON true`

func (h *logHead) scan(row pgx.Row) error {
	err := row.Scan(&h.Position, &h.Hash, &h.at, &h.probed)
	h.at = h.at.UTC()
	return err
}

// confirm halts the store if an event that this process has seen is no longer in the log.
func (s *Store) confirm(seen Mark, stored Hash) error {
	if seen.Hash == stored {
		return nil
	}
	return s.halt(fmt.Sprintf("no longer holds event %d as this process saw it", seen.Position))
}
