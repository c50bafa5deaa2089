package importer

import (
	"fmt"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/till/aggregates/value"
)

// A row is one line of data. Reading a cell that is wrong reports it, and marks the row as bad.
type row struct {
	place
	table *table
	cells []string // trimmed, and without the empty ones at the end
	width int      // in cells, as written
	bad   bool
}

func (r *row) cell(column string) string {
	if i, ok := r.table.columns[column]; ok && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

func (r *row) report(column, format string, args ...any) {
	r.bad = true
	r.table.add(r.place, ", column %s: %s", column, fmt.Sprintf(format, args...))
}

// refuse reports a cell's value with what is wrong with it.
func (r *row) refuse(column, why string) { r.report(column, "%.80q %s", r.cell(column), why) }

// filled reports an empty cell.
func (r *row) filled(column string) bool {
	if r.cell(column) == "" {
		r.report(column, "is empty")
	}
	return r.cell(column) != ""
}

func (r *row) text(column string, maxLength int) string {
	if utf8.RuneCountInString(r.cell(column)) > maxLength {
		r.refuse(column, fmt.Sprintf("must have at most %d characters", maxLength))
	}
	return r.cell(column)
}

// id reads a SKU or a customer's id. Its accents are composed, as keyboards write them,
// or a program that splits them would make a second product of the same SKU.
func (r *row) id(column string) string {
	id := norm.NFC.String(r.cell(column))
	if err := value.CheckID(id); r.filled(column) && err != nil {
		r.refuse(column, err.Error())
	}
	r.mustBeWhole(column)
	return id
}

var roundedNumber = regexp.MustCompile(`^[0-9]([.,][0-9]+)?E\+[0-9]{2}$`)

// mustBeWhole refuses what a spreadsheet makes of a long number, such as a barcode. It would name something new.
func (r *row) mustBeWhole(column string) {
	if roundedNumber.MatchString(r.cell(column)) {
		r.refuse(column, "is a long number that a spreadsheet has rounded; format the column as text and enter it again")
	}
}

// number reads a decimal of 0 or more. It returns nil for a cell that is empty or wrong.
func number[N value.Number](r *row, column string) *N {
	if r.cell(column) == "" {
		return nil
	}
	plain, err := plainNumber(r.cell(column), r.table.marks)
	var n N
	if err == nil {
		n, err = value.Parse[N](plain)
	}
	switch {
	case err != nil:
		r.refuse(column, err.Error())
	case n < 0:
		r.refuse(column, "must not be negative")
	default:
		return &n
	}
	return nil
}

func required[N value.Number](r *row, column string) N {
	if n := number[N](r, column); r.filled(column) && n != nil {
		return *n
	}
	return 0
}
