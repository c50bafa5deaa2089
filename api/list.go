package api

import (
	"encoding/base64"
	"errors"
	"slices"
	"strconv"

	"example.com/till/internal/database"
	"example.com/till/projections"
)

const (
	// Items with lines are read this many at a time, and a page ends early once it has maxPageLines.
	fillStep     = 25
	maxPageLines = 20_000
	maxPageBytes = 8 << 20 // of events
)

// Paged is part of every request for a list.
type Paged[Cursor any] struct {
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	After Cursor `query:"after" doc:"The previous page's next"`
}

// fetch is how many rows to ask for: one more than a page shows whether there is a next.
func (p Paged[Cursor]) fetch() int { return p.Limit + 1 }

type list[Item any] struct {
	Items []Item  `json:"items"`
	Next  *string `json:"next" doc:"Pass as after for the next page; null on the last"`
}

var errCursor = errors.New("use the next of the previous page")

// A positionCursor continues a list in the order of a log.
type positionCursor struct{ position int64 }

func (c *positionCursor) UnmarshalText(written []byte) (err error) {
	if c.position, err = strconv.ParseInt(string(written), 10, 64); err != nil || c.position < 0 {
		return errCursor
	}
	return nil
}

func afterPosition(position int64) string { return strconv.FormatInt(position, 10) }

// A keyCursor continues a list in the order of ids, which a query could not carry as they are.
type keyCursor struct{ key string }

func (c *keyCursor) UnmarshalText(written []byte) error {
	key, err := base64.RawURLEncoding.DecodeString(string(written))
	if c.key = string(key); err != nil || checkText(c.key) != nil {
		return errCursor
	}
	return nil
}

func afterKey(key string) string { return base64.RawURLEncoding.EncodeToString([]byte(key)) }

// listOf shows the first limit rows.
func listOf[Row, Item any](rows []Row, limit int, show func(Row) Item, cursor func(Row) string) list[Item] {
	page := list[Item]{Items: make([]Item, min(limit, len(rows)))}
	for i := range page.Items {
		page.Items[i] = show(rows[i])
	}
	if len(rows) > limit {
		page.Next = new(cursor(rows[limit-1]))
	}
	return page
}

// A lined item has an order's lines, and so can be large.
type lined interface{ lineCount() int }

// fill reads the items that the first limit refs name. It may leave out some that no longer belong.
func fill[Item lined](refs []projections.Ref, limit int, read func(ids []string) ([]Item, error)) (page list[Item], _ error) {
	taken, lines := 0, 0
	for step := range slices.Chunk(refs[:min(limit, len(refs))], fillStep) {
		items, err := read(database.Column(step, func(r *projections.Ref) string { return r.ID }))
		if err != nil {
			return page, err
		}
		page.Items, taken = append(page.Items, items...), taken+len(step)
		for _, item := range items {
			lines += item.lineCount()
		}
		if lines >= maxPageLines {
			break
		}
	}
	if taken < len(refs) {
		page.Next = new(afterPosition(refs[taken-1].Position))
	}
	return page, nil
}
