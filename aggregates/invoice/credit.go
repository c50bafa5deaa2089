package invoice

import (
	"slices"
	"time"

	"example.com/till/aggregates/events"
)

// CreditNoteIssued says that part of an invoice is taken back. Its number is of a series of its own.
type CreditNoteIssued struct {
	Invoice
	Corrects int64  `json:"invoice_number"`
	Return   string `json:"return_id"`
	Sequence int    `json:"sequence"`
}

// CreditDeferred says that a return is kept until its order has been billed.
type CreditDeferred events.GoodsReturned

func (CreditNoteIssued) EventType() string { return "CreditNoteIssued" }
func (CreditDeferred) EventType() string   { return "CreditDeferred" }

// Credit issues a return's credit note under the next number of the series, once, and never
// before the invoice that it corrects. The two outcomes must be stored together.
func (b Billing) Credit(e events.GoodsReturned, series Series, now time.Time) (issued, taken []events.Event) {
	switch {
	case b.Credited.Has(e.Sequence), !b.Exists() && slices.ContainsFunc(b.Waiting, numbered(e.Sequence)):
		return nil, nil
	case !b.Exists():
		return events.One(CreditDeferred(e)), nil
	}
	note := b.Invoice
	note.Number, note.Lines, note.Total, note.IssuedAt = series.Last+1, b.linesOf(e.Lines), e.Amount, now
	return events.One(CreditNoteIssued{Invoice: note, Corrects: b.Number, Return: e.ID, Sequence: e.Sequence}), events.One(NumberTaken{note.Number})
}

// linesOf gives returned units the names and prices that they were billed with.
func (i Invoice) linesOf(returned []events.ReturnedLine) []events.Line {
	billed := make(map[string]*events.Line, len(i.Lines))
	for n := range i.Lines {
		billed[i.Lines[n].SKU] = &i.Lines[n]
	}
	lines := make([]events.Line, len(returned))
	for n, r := range returned {
		lines[n] = *billed[r.SKU]
		lines[n].Quantity, lines[n].Total = r.Quantity, r.Total
	}
	return lines
}

func numbered(sequence int) func(events.GoodsReturned) bool {
	return func(e events.GoodsReturned) bool { return e.Sequence == sequence }
}
