package importer

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"example.com/till/aggregates/refusal"
)

const shownProblems = 50

// A place is where a row starts. A spreadsheet's number for it differs from a text editor's
// once a cell has held a line break.
type place struct{ row, line int }

func (p place) String() string {
	if p.row == p.line {
		return fmt.Sprintf("row %d", p.row)
	}
	return fmt.Sprintf("row %d (line %d)", p.row, p.line)
}

type problem struct {
	place
	message string
}

// problems are the first things that are wrong with a file, by row, and the count of all.
type problems struct {
	first []problem
	count int
}

func (p *problems) add(at place, format string, args ...any) {
	p.count++
	if i := sort.Search(len(p.first), func(i int) bool { return p.first[i].line > at.line }); i < shownProblems {
		p.first = slices.Insert(p.first, i, problem{at, at.String() + fmt.Sprintf(format, args...)})
		p.first = p.first[:min(len(p.first), shownProblems)]
	}
}

func (p *problems) err() error {
	if p.count == 0 {
		return nil
	}
	lines := []string{"nothing was imported, because of " + counted(p.count, "problem") + ":"}
	for _, problem := range p.first {
		lines = append(lines, problem.message)
	}
	if more := p.count - len(p.first); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return errors.New(strings.Join(lines, "\n  "))
}

func counted(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}

// reason returns a refusal's message without its field, for which a column stands.
func reason(err error) string {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return refused.Message
	}
	return err.Error()
}
