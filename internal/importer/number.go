package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Mark is what stands between a number's whole part and its fraction.
type Mark string

// The marks.
const (
	Point Mark = "point"
	Comma Mark = "comma"
)

// Groups must be thousands, or India's lakhs: that is what tells "12,50" from "1,250".
var (
	withPoint = notation(`\.`, `,`)
	withComma = notation(`,`, `\.`)
)

func notation(mark, grouping string) *regexp.Regexp {
	gap := `[` + grouping + `'’\p{Zs}]`
	grouped := `[1-9][0-9]{0,2}(?:` + gap + `[0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+` + grouping + `[0-9]{3}`
	return regexp.MustCompile(`^(?:\+|(-))?([0-9]*|` + grouped + `)(?:` + mark + `([0-9]*))?([eE][-+]?[0-9]+)?$`)
}

// read returns the number as the API writes it, if the cell is one with this mark.
func (m Mark) read(cell string) (plain string, ok bool) {
	pattern := withPoint
	if m == Comma {
		pattern = withComma
	}
	parts := pattern.FindStringSubmatch(strings.TrimSpace(strings.Trim(cell, "$€£¥₹")))
	if parts == nil || parts[2]+parts[3] == "" {
		return "", false
	}
	whole := strings.Join(strings.FieldsFunc(parts[2], func(r rune) bool { return r < '0' || r > '9' }), "")
	if whole == "" {
		whole = "0"
	}
	return parts[1] + strings.TrimSuffix(whole+"."+parts[3], ".") + parts[4], true
}

// readings returns the different numbers that a cell can be.
func readings(cell string, marks []Mark) (plain []string) {
	for _, mark := range marks {
		if number, ok := mark.read(cell); ok {
			plain = append(plain, number)
		}
	}
	return slices.Compact(plain)
}

func plainNumber(cell string, marks []Mark) (string, error) {
	switch plain := readings(cell, marks); {
	case len(plain) == 1:
		return plain[0], nil
	case len(plain) == 2:
		return "", fmt.Errorf("could be %s or %s; give --decimal point for the first, or --decimal comma for the second", plain[0], plain[1])
	case slices.Equal(marks, []Mark{Comma}):
		return "", errors.New("must be a number such as 12,5")
	}
	return "", errors.New("must be a number such as 12.5")
}

// settleMark takes the given mark, or else the one that the file's own numbers agree on.
// If they show both or neither, each number has to be clear by itself.
func (t *table) settleMark(given Mark) {
	if t.marks = []Mark{given}; given != "" {
		return
	}
	var points, commas bool
	for _, r := range t.rows {
		for _, column := range t.numeric {
			if cell := r.cell(column); strings.ContainsAny(cell, ".,") {
				_, point := Point.read(cell)
				_, comma := Comma.read(cell)
				points, commas = points || point && !comma, commas || comma && !point
			}
		}
	}
	switch {
	case points == commas:
		t.marks = []Mark{Point, Comma}
	case points:
		t.marks = []Mark{Point}
	default:
		t.marks = []Mark{Comma}
	}
}
