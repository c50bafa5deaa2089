// Package invoice is the one invoice of a completed order, the credit note of each of its returns,
// and the series that number either kind from 1 without gaps.
package invoice

import (
	"slices"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
)

// An Invoice bills an order. Its number is 0 until it is issued.
type Invoice struct {
	Number   int64         `json:"number"`
	Order    string        `json:"order_id"`
	Customer string        `json:"customer_id"`
	Lines    []events.Line `json:"lines"`
	Total    value.Amount  `json:"total"`
	Currency string        `json:"currency"`
	IssuedAt time.Time     `json:"issued_at"`
}

// Exists reports whether the invoice has been issued.
func (i Invoice) Exists() bool { return i.Number != 0 }

// Billing is the state of one order's stream in invoicing.
type Billing struct {
	Invoice
	Credited value.Tally            `json:"credited,omitzero"`
	Waiting  []events.GoodsReturned `json:"waiting,omitempty"` // returns that have overtaken the invoice
}

// Issued says that the order has been billed.
type Issued Invoice

func (Issued) EventType() string { return "InvoiceIssued" }

// Events are those of an invoice's stream.
var Events = []events.Event{Issued{}, CreditNoteIssued{}, CreditDeferred{}}

// Evolve returns the billing after the event.
func Evolve(b Billing, event events.Event) Billing {
	switch e := event.(type) {
	case Issued:
		b.Invoice = Invoice(e)
	case CreditDeferred:
		b.Waiting = append(slices.Clip(b.Waiting), events.GoodsReturned(e))
	case CreditNoteIssued:
		b.Credited, b.Waiting = b.Credited.With(e.Sequence), slices.DeleteFunc(slices.Clone(b.Waiting), numbered(e.Sequence))
	}
	return b
}

// Issue bills the order under the next number of the series, unless it has been billed.
// The two outcomes must be stored together.
func (i Invoice) Issue(order events.OrderCompleted, series Series, currency string, now time.Time) (issued, taken []events.Event) {
	if i.Exists() {
		return nil, nil
	}
	number := series.Last + 1
	return events.One(Issued{
		Number: number, Order: order.Order, Customer: order.Customer, Lines: order.Lines, Total: order.Total,
		Currency: currency, IssuedAt: now,
	}), events.One(NumberTaken{number})
}

// A Series is the state of a counter's stream.
type Series struct {
	Last int64 `json:"last"`
}

// NumberTaken says that a document has the series' next number.
type NumberTaken struct {
	Number int64 `json:"number"`
}

func (NumberTaken) EventType() string { return "NumberTaken" }

// SeriesEvents are those of a counter's stream.
var SeriesEvents = []events.Event{NumberTaken{}}

// EvolveSeries returns the series after the event.
func EvolveSeries(_ Series, event events.Event) Series { return Series{event.(NumberTaken).Number} }
