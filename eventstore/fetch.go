package eventstore

import (
	"context"
	"fmt"

	"example.com/till/internal/database"
)

// A page is the selected records up to a position.
type page struct {
	records []*Record
	through int64
}

func (p page) values() []Record {
	return database.Column(p.records, func(r **Record) Record { return **r })
}

// fetch is the one way in which anything follows the log. It returns the next page of q,
// going no further than head, which must be committed and beyond q.After.
func (s *Store) fetch(ctx context.Context, db querier, q Query, head int64) (page, error) {
	if chunks := s.tail.after(q.After); chunks != nil {
		return pageOf(chunks, &q, head), nil
	}
	records, through, err := s.fetchStored(ctx, db, &q, head)
	if err != nil || len(records) == 0 && !q.selectsAll() {
		return page{through: through}, s.classify(err)
	}
	if q.selectsAll() {
		if int64(len(records)) != through-q.After {
			return page{}, fmt.Errorf("the %s log lacks events between positions %d and %d", s.name, q.After+1, through)
		}
		if through > s.tail.head()-maxPageSpan { // other followers will want these too
			s.tail.add(records, false)
		}
	}
	return page{database.Column(records, func(r *Record) *Record { return r }), through}, nil
}

func pageOf(chunks [][]Record, q *Query, head int64) (p page) {
	p.records = make([]*Record, 0, min(head-q.After, maxPageSpan, int64(q.batch())))
	for _, chunk := range chunks {
		for i := 0; i < len(chunk) && chunk[i].Position <= head && len(p.records) < q.batch(); i++ {
			if p.through = chunk[i].Position; q.selects(&chunk[i]) {
				p.records = append(p.records, &chunk[i])
			}
		}
	}
	return p
}

// fetchStored bounds a page in bytes as well as rows. The rows beyond the bound are sent
// for nothing, so after large events it asks for fewer.
func (s *Store) fetchStored(ctx context.Context, db querier, q *Query, head int64) (records []Record, through int64, _ error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	span := s.pageSpan.Load()
	if through = min(q.After+span, head); q.Prefix == "" {
		records = make([]Record, 0, min(int(through-q.After), q.batch()))
	}
	rows, _ := db.Query(ctx, `SELECT `+recordColumns+` FROM events
		WHERE position > $1 AND position <= $2 AND (coalesce(cardinality($3::text[]), 0) = 0 OR type = ANY ($3)) AND starts_with(stream, $4)
		ORDER BY position LIMIT $5`, q.After, through, q.Types, q.Prefix, q.batch())
	records, weight, err := collectRecords(rows, records)
	switch {
	case weight >= maxPageWeight:
		through = lastOf(records).Position
		s.pageSpan.Store(max(1, (through-q.After)*3/4))
	case len(records) == q.batch():
		through = lastOf(records).Position
	case weight < maxPageWeight/2 && through-q.After == span:
		s.pageSpan.Store(min(2*span, maxPageSpan))
	}
	return records, through, err
}
