package api

import (
	"bufio"
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/till/aggregates/value"
	"example.com/till/projections"
)

const (
	csvType     = "text/csv"
	csvPageRows = 2000
	csvBuffer   = 64 << 10
)

// Period is part of every request for a list by time.
type Period struct {
	Paged[positionCursor]
	Negotiated
	From instant `query:"from" doc:"At or after this time"`
	To   instant `query:"to" doc:"Before this time; once it has come, the list is final"`
}

// span returns the part of a service's log that is left to list.
func (p *Period) span(ctx context.Context, of func(context.Context, time.Time, time.Time) (projections.Span, error)) (projections.Span, error) {
	span, err := of(ctx, p.From.time, p.To.time)
	return span.Past(p.After.position), err
}

// A sheet is how the rows of a list by time are written as CSV.
type sheet[Row any] struct {
	columns  []string
	cells    func(Row) []cell
	position func(Row) int64
}

// A pager returns the first rows of a span, and fewer than limit only at its end.
type pager[Row any] func(ctx context.Context, span projections.Span, limit int) ([]Row, error)

// send streams the whole span. It keeps one page in memory, and no connection while the reader takes it.
func (s sheet[Row]) send(ctx context.Context, g *gateway, span projections.Span, read pager[Row]) error {
	return g.stream(ctx, csvType+"; charset=utf-8", func(ctx context.Context, w io.Writer) error {
		out := csv.NewWriter(bufio.NewWriterSize(w, csvBuffer))
		_ = out.Write(s.columns) // into the buffer, so that a failure of the first page is still a problem
		for {
			rows, err := readInTime(ctx, read, span)
			if err != nil {
				return err
			}
			if err := s.write(out, rows); err != nil || len(rows) < csvPageRows {
				return err
			}
			span = span.Past(s.position(rows[len(rows)-1]))
		}
	})
}

func readInTime[Row any](ctx context.Context, read pager[Row], span projections.Span) ([]Row, error) {
	ctx, cancel := context.WithTimeout(ctx, handlerTimeout)
	defer cancel()
	return read(ctx, span, csvPageRows)
}

func (s sheet[Row]) write(out *csv.Writer, rows []Row) error {
	record := make([]string, len(s.columns))
	for _, row := range rows {
		for i, c := range s.cells(row) {
			record[i] = c.written
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func (s sheet[Row]) cursor(row Row) string { return afterPosition(s.position(row)) }

// A cell is safe to open in a spreadsheet.
type cell struct{ written string }

// textCell puts an apostrophe before what a spreadsheet could take for a formula, even after trimming it.
func textCell[Text ~string](text Text) cell {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(string(text), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }))
	if strings.ContainsRune("=+-@＝＋－＠", first) || text != "" && text[0] < ' ' {
		return cell{"'" + string(text)}
	}
	return cell{string(text)}
}

func amountCell(amount value.Amount) cell { return cell{amount.String()} }

func timeCell(t time.Time) cell { return cell{t.UTC().Format(time.RFC3339Nano)} }

// countCell is empty for 0, since what it counts starts at 1.
func countCell(n int64) cell {
	if n == 0 {
		return cell{}
	}
	return cell{strconv.FormatInt(n, 10)}
}
