package audit

import "fmt"

// A Report is what an audit found.
type Report struct {
	OK bool `json:"ok"`
	// Violations holds the first hundred of each kind, and Total counts them all.
	Violations []Violation `json:"violations"`
	Total      int         `json:"total"`
	// Pending counts the orders and sales with an effect that a relay has yet to deliver.
	Pending int `json:"pending"`
	// Events counts the events that were read, in all logs.
	Events int64 `json:"events"`
}

// A Violation is one thing that is wrong.
type Violation struct {
	Kind    string `json:"kind"`
	Service string `json:"service"`
	// Subject is an order's id, a stream, an account, a relay, or a read model's "table:key".
	Subject string `json:"subject"`
	Message string `json:"message"`
}

// The kinds of violation. docs/audit.md says what each means.
const (
	Unreadable         = "unreadable"
	LogShort           = "log_short"
	MoneySum           = "money_sum"
	Escrow             = "escrow"
	StockSum           = "stock_sum"
	RunningTotal       = "running_total"
	BelowZero          = "below_zero"
	Unpaired           = "unpaired"
	Numbering          = "numbering"
	Orphan             = "orphan"
	Duplicate          = "duplicate"
	Contradiction      = "contradiction"
	MissingCause       = "missing_cause"
	MissingEffect      = "missing_effect"
	Undelivered        = "undelivered"
	Mismatch           = "mismatch"
	ShippedAndRefunded = "shipped_and_refunded"
	OverReturn         = "over_return"
	Incident           = "incident"
	ReadModel          = "read_model"
)

// The bound is for each kind, so that a flood of one hides no other.
const maxListed = 100

type findings struct {
	report Report
	byKind map[string]int
}

func newFindings() *findings {
	return &findings{report: Report{OK: true, Violations: []Violation{}}, byKind: map[string]int{}}
}

func (f *findings) flag(kind, service, subject, format string, args ...any) {
	f.report.OK = false
	f.report.Total++
	if f.byKind[kind]++; f.byKind[kind] <= maxListed {
		message := fmt.Sprintf("%.500s", fmt.Sprintf(format, args...))
		f.report.Violations = append(f.report.Violations, Violation{kind, service, subject, message})
	}
}

// blame flags an event's stream. The message goes on from the event's type and position.
func (f *findings) blame(kind string, e *event, format string, args ...any) {
	f.flag(kind, e.service, e.stream, "%v %s", e, fmt.Sprintf(format, args...))
}
