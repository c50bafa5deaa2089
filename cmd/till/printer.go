package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"example.com/till/eventstore"
	"example.com/till/internal/inspect"
)

var errEnough = errors.New("the limit is reached")

// A printer writes rows as they come, so its columns have fixed widths.
type printer struct {
	out         *bufio.Writer
	json        bool
	limit, rows int
}

// records prints those that are wanted, or all if that is nil.
func (p *printer) records(log inspect.Log, records []eventstore.Record, wanted func(eventstore.Record) bool) error {
	for _, r := range records {
		if wanted == nil || wanted(r) {
			if err := p.event(inspect.Show(log.Name(), r)); err != nil {
				return err
			}
		}
	}
	return p.out.Flush()
}

func (p *printer) event(e inspect.Event) error {
	return p.row(e, "%-24s  %-9s  %8v  %-48s  %7v  %-22s  %s\n", []any{"RECORDED", "SERVICE", "POSITION", "STREAM", "VERSION", "TYPE", "DATA"},
		e.RecordedAt.Format("2006-01-02T15:04:05.000Z"), e.Service, e.Position, printable(e.Stream), e.Version, printable(e.Type), shortened(printable(string(e.Data))))
}

func (p *printer) row(object any, format string, header []any, cells ...any) (err error) {
	if p.json {
		err = p.object(object)
	} else {
		if p.rows == 0 {
			fmt.Fprintf(p.out, format, header...)
		}
		_, err = fmt.Fprintf(p.out, format, cells...)
	}
	if p.rows++; err == nil && p.rows == p.limit {
		return errEnough
	}
	return err
}

func (p *printer) object(v any) error { return printJSON(p.out, v) }

func printJSON(out io.Writer, v any) error {
	data, err := json.Marshal(v)
	if err == nil {
		_, err = out.Write(append(data, '\n'))
	}
	return err
}

// shortened shows where it has cut, so that a part is not taken for the whole.
func shortened(text string) string {
	if start := fmt.Sprintf("%.200s", text); len(start) < len(text) {
		return start + "…"
	}
	return text
}

// printable keeps stored text from moving a terminal's cursor.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
