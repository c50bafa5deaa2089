package invoice

import (
	"slices"

	"example.com/till/aggregates/events"
)

// A Kind tells an invoice from a credit note.
type Kind string

// The kinds.
const (
	OfSale   Kind = "invoice"
	OfReturn Kind = "credit_note"
)

// A Document is an invoice or a credit note as the books list it. A credit note's
// quantities and totals are negative, so that all documents add up to the revenue.
type Document struct {
	Kind Kind
	Invoice
	Corrects int64
	Return   string
}

// DocumentEvents are the events that issue a document.
var DocumentEvents = []events.Event{Issued{}, CreditNoteIssued{}}

// DocumentOf returns the document of one of DocumentEvents.
func DocumentOf(event events.Event) Document {
	note, isNote := event.(CreditNoteIssued)
	if !isNote {
		return Document{Kind: OfSale, Invoice: Invoice(event.(Issued))}
	}
	note.Total, note.Lines = -note.Total, slices.Clone(note.Lines)
	for i, line := range note.Lines {
		note.Lines[i].Quantity, note.Lines[i].Total = -line.Quantity, -line.Total
	}
	return Document{OfReturn, note.Invoice, note.Corrects, note.Return}
}
