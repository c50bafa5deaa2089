package audit

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A model is a read model as it was at one position. It keeps two hashes of each row, so that
// the snapshot can end before the log is read, and a million rows take 17 MB.
type model struct {
	table
	*findings
	seed     maphash.Seed
	position int64
	rows     []fingerprint // sorted
	claimed  []bool        // by row: the log accounts for its key
}

type fingerprint struct{ key, cells uint64 }

func (f fingerprint) compare(other fingerprint) int {
	if f.key != other.key {
		return cmp.Compare(f.key, other.key)
	}
	return cmp.Compare(f.cells, other.cells)
}

func (a *auditor) readModels(ctx context.Context) error {
	for _, t := range tables {
		m := &model{table: t, findings: a.findings, seed: a.seed}
		if err := a.inSnapshot(ctx, t.service, func(tx pgx.Tx) error { return m.read(ctx, tx) }); err != nil {
			return fmt.Errorf("reading %s: %w", t.name, err)
		}
		slices.SortFunc(m.rows, fingerprint.compare)
		m.claimed, a.models[t.name] = make([]bool, len(m.rows)), m
	}
	return nil
}

// read locks the table before the snapshot begins, or a rebuild could swap it in between.
func (m *model) read(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `LOCK TABLE `+m.name+` IN ACCESS SHARE MODE`); err != nil {
		return err
	}
	var head int64
	if err := tx.QueryRow(ctx, `SELECT position, (`+selectHead+`) FROM projections WHERE name = $1`, m.name).Scan(&m.position, &head); err != nil {
		return err
	}
	if m.position > head {
		m.flag(LogShort, m.service, m.name, "the read model is at position %d, but the log ends at %d", m.position, head)
	}
	return m.scan(ctx, tx, func(key, cells string) { m.rows = append(m.rows, m.fingerprint(key, cells)) })
}

func (m *model) fingerprint(key, cells string) fingerprint {
	return fingerprint{maphash.String(m.seed, key), maphash.String(m.seed, cells)}
}

// includes reports whether the model had reached the event.
func (m *model) includes(e *event) bool { return e.position <= m.position }

// expect holds the model to a row that the log gives, with its cells in the order of the table's columns.
func (m *model) expect(key string, cells ...string) {
	text := strings.Join(cells, separator)
	want := m.fingerprint(key, text)
	if m.claim(want, func(row fingerprint) bool { return row == want }) {
		return
	}
	problem := "is missing"
	if m.claim(fingerprint{key: want.key}, func(row fingerprint) bool { return row.key == want.key }) {
		problem = "differs"
	}
	m.flag(ReadModel, m.service, m.name+":"+key, "the row %s; as of position %d the log gives %s", problem, m.position, text)
}

// claim takes the first free row of those that fit, which begin at from.
func (m *model) claim(from fingerprint, fits func(fingerprint) bool) bool {
	i, _ := slices.BinarySearchFunc(m.rows, from, fingerprint.compare)
	for ; i < len(m.rows) && fits(m.rows[i]); i++ {
		if !m.claimed[i] {
			m.claimed[i] = true
			return true
		}
	}
	return false
}

func (a *auditor) checkSurplusRows(ctx context.Context) error {
	for _, t := range tables {
		if err := a.models[t.name].flagSurplus(ctx, a.pools[t.service]); err != nil {
			return fmt.Errorf("reading %s: %w", t.name, err)
		}
	}
	return nil
}

// flagSurplus reads the table again to name the rows that the log has not claimed.
func (m *model) flagSurplus(ctx context.Context, db querier) error {
	if !slices.Contains(m.claimed, false) {
		return nil
	}
	const message = "as of position %d the log gives no such row"
	err := m.scan(ctx, db, func(key, _ string) {
		from := fingerprint{key: maphash.String(m.seed, key)}
		if m.claim(from, func(row fingerprint) bool { return row.key == from.key }) {
			m.flag(ReadModel, m.service, m.name+":"+key, message, m.position)
		}
	})
	for _, claimed := range m.claimed {
		if !claimed {
			m.flag(ReadModel, m.service, m.name, message+", and it has gone since", m.position)
		}
	}
	return err
}
