package importer

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const maxTitleLines = 100

// A layout is the columns that a kind of file has.
type layout struct{ required, optional, numeric []string }

// A header is the row that names the columns.
type header struct {
	names     []string // "" where a column has none
	separator rune
	line      int
	onward    string // the text from the header on
}

// findHeader returns the first line that some separator splits into the required columns.
// That passes over titles, notes and a "sep=" line, and settles the separator without a guess.
func (l layout) findHeader(text string) (header, error) {
	var best header
	whole := text
	fewest := append(slices.Clone(l.required), "")
	for line := 1; text != "" && line <= maxTitleLines; line++ {
		for _, separator := range ",;\t|" {
			h := header{separator: separator, line: line, onward: text}
			cells, _ := newReader(text[:min(len(text), maxLineBytes)], separator).Read() // a title need not be CSV
			for _, cell := range cells {
				h.names = append(h.names, l.columnName(cell))
			}
			missing := slices.DeleteFunc(slices.Clone(l.required), func(name string) bool { return slices.Contains(h.names, name) })
			if len(missing) == 0 {
				return h, l.refuseDataIn(whole[:len(whole)-len(text)], h)
			}
			if len(missing) < len(fewest) {
				best, fewest = h, missing
			}
		}
		_, text, _ = strings.Cut(text, "\n")
	}
	if len(fewest) >= len(l.required) {
		return best, errors.New("no row names the columns " + strings.Join(l.required, ", ") + "; put one above the data")
	}
	return best, fmt.Errorf("row %d has no column named %s; it has %.40q",
		best.line, strings.Join(fewest, " or "), best.names[:min(len(best.names), 20)])
}

// refuseDataIn keeps a row from passing as a title, as it would once a sort has moved the header down.
func (l layout) refuseDataIn(titles string, h header) error {
	for i, title := range strings.Split(titles, "\n") {
		cells, _ := newReader(title, h.separator).Read()
		isData := !slices.ContainsFunc(l.required, func(name string) bool {
			at := slices.Index(h.names, name)
			if at >= len(cells) || strings.TrimSpace(cells[at]) == "" {
				return name != "reference" // without which a row is wrong, but still a row
			}
			return slices.Contains(l.numeric, name) && len(readings(cells[at], []Mark{Point, Comma})) == 0
		})
		if isData {
			return fmt.Errorf("row %d looks like data, but the header is in row %d; move the header above it", i+1, h.line)
		}
	}
	return nil
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator != '\t' // or it would swallow empty cells
	return r
}

// columnName returns the layout's name for a heading, or else the heading in snake case.
func (l layout) columnName(heading string) string {
	name := snakeCase(heading)
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, name)
	switch letters {
	case "fulfillment":
		letters = "fulfilment"
	case "customerid":
		letters = "customer"
	case "buybackprice":
		letters = "buyback_price"
	}
	if l.has(letters) {
		return letters
	}
	return name
}

func (l layout) has(column string) bool {
	return slices.Contains(l.required, column) || slices.Contains(l.optional, column)
}

func snakeCase(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), "_") }
