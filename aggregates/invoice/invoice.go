// Package invoice is the one invoice of a completed order, and the series that numbers
// invoices from 1 without gaps.
package invoice

import (
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
)

// An Invoice is the state of one order's stream in invoicing. Its number is 0 until it is issued.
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

// Issued is the one event of an invoice's stream.
type Issued Invoice

func (Issued) EventType() string { return "InvoiceIssued" }

// Events are those of an invoice's stream.
var Events = []events.Event{Issued{}}

// Evolve returns the invoice that the event records.
func Evolve(_ Invoice, event events.Event) Invoice { return Invoice(event.(Issued)) }

// Issue bills the order under the next number of the series, unless it has been billed.
// The two outcomes must be stored together.
func (i Invoice) Issue(order events.OrderCompleted, series Series, currency string, now time.Time) (issued, numbered []events.Event) {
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
