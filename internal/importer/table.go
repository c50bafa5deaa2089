package importer

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// A table is a file's rows under their header, and what has been found wrong with them.
type table struct {
	layout
	header
	problems
	columns map[string]int
	rows    []*row
	marks   []Mark // that its numbers may have
}

// readTable fails only if the file makes no table. What is wrong with single rows is in its problems.
func readTable(file io.Reader, format Format, l layout) (*table, error) {
	text, err := format.text(file)
	if err != nil {
		return nil, err
	}
	t := &table{layout: l, columns: map[string]int{}}
	if t.header, err = l.findHeader(text); err != nil {
		return nil, err
	}
	for i, name := range t.names {
		if first, taken := t.columns[name]; taken && name != "" {
			return nil, fmt.Errorf("row %d: columns %d and %d are both named %.80q; rename or remove one", t.line, first+1, i+1, name)
		}
		t.columns[name] = i
	}
	if err := t.readRows(); err != nil {
		return nil, err
	}
	if len(t.rows) == 0 {
		return nil, cmp.Or(t.err(), fmt.Errorf("there are no rows below the header in row %d", t.line))
	}
	t.dropShiftedRows()
	t.settleMark(format.Decimal)
	return t, nil
}

func (t *table) readRows() error {
	reader := newReader(t.onward, t.separator)
	breaks := 0 // inside cells
	at := func(line int) place { return place{row: t.line - 1 + line - breaks, line: t.line - 1 + line} }
	for len(t.rows) <= maxRows {
		cells, err := reader.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			t.add(at(bad.StartLine), `, column %s: has a stray or unclosed quote; put the cell in quotes and double those inside it, as in "12"" pizza"`,
				t.label(len(cells)))
			continue
		}
		if errors.Is(err, io.EOF) { // a string cannot fail in any other way
			return nil
		}
		line, _ := reader.FieldPos(0)
		t.addRow(at(line), cells)
		for _, cell := range cells {
			breaks += strings.Count(cell, "\n")
		}
	}
	return fmt.Errorf("the file has more than %d rows; split it", maxRows)
}

// addRow passes over empty rows and the header, which joined files repeat.
func (t *table) addRow(at place, cells []string) {
	r := &row{table: t, place: at, width: len(cells)}
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	r.cells = make([]string, len(cells))
	for i, cell := range cells {
		r.cells[i] = strings.TrimSpace(cell)
	}
	if len(cells) > 0 && slices.ContainsFunc(t.required, func(column string) bool { return t.columnName(r.cell(column)) != column }) {
		t.rows = append(t.rows, r)
	}
}

// dropShiftedRows reports the rows in which an unquoted separator may have moved cells along:
// "12,50" would otherwise be a price of 12 and a stock of 50.
func (t *table) dropShiftedRows() {
	narrowest := math.MaxInt
	for _, r := range t.rows {
		narrowest = min(narrowest, r.width)
	}
	margin := slices.IndexFunc(t.names, func(name string) bool { return name != "" }) // which may number the rows
	t.rows = slices.DeleteFunc(t.rows, func(r *row) bool {
		for i := margin; i < len(r.cells); i++ {
			if r.cells[i] != "" && (i >= len(t.names) || t.names[i] == "") {
				t.add(r.place, ", column %d: %.80q has no heading; add one, or put quotes around a cell that contains %q", i+1, r.cells[i], t.separator)
				return true
			}
		}
		wide := r.width > max(len(t.names), narrowest)
		if wide {
			t.add(r.place, ": has %d cells, but the header has %d; remove the last, or put quotes around a cell that contains %q", r.width, len(t.names), t.separator)
		}
		return wide
	})
}

// others returns the named columns that are not the layout's.
func (t *table) others() []string {
	return slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return name == "" || t.has(name) })
}

// label returns a column's name if it is one of the layout's, and otherwise its number.
func (t *table) label(i int) string {
	if i < len(t.names) && t.has(t.names[i]) {
		return t.names[i]
	}
	return fmt.Sprint(i + 1)
}
