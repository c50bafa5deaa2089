package invoice_test

import (
	"testing"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/invoice"
	"example.com/till/internal/spec"
)

var (
	now   = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	lines = []events.Line{{SKU: "AU", Name: "Gold", Quantity: 1_0000, UnitPrice: 5_0000, Total: 5_00}}
	sale  = events.OrderCompleted{Order: "o1", Customer: "c1", Lines: lines, Total: 5_00}
)

func issued(number int64) invoice.Issued {
	return invoice.Issued{Number: number, Order: "o1", Customer: "c1", Lines: lines, Total: 5_00, Currency: "GEM", IssuedAt: now}
}

func issueAfter(last int64) spec.Rule[invoice.Billing] {
	return func(i invoice.Billing) ([]events.Event, error) {
		decided, _ := i.Issue(sale, invoice.Series{Last: last}, "GEM", now)
		return decided, nil
	}
}

func number(i invoice.Invoice) spec.Rule[invoice.Series] {
	return func(s invoice.Series) ([]events.Event, error) {
		_, decided := i.Issue(sale, s, "GEM", now)
		return decided, nil
	}
}

func TestAnOrderGetsOneInvoice(t *testing.T) {
	given := spec.For(t, invoice.Events, invoice.Evolve)
	given().When(issueAfter(0)).Then(issued(1))
	given().When(issueAfter(41)).Then(issued(42))
	given(issued(1)).When(issueAfter(1)).ThenNothing()
}

func TestOnlyANewInvoiceTakesANumber(t *testing.T) {
	given := spec.For(t, invoice.SeriesEvents, invoice.EvolveSeries)
	given().When(number(invoice.Invoice{})).Then(invoice.NumberTaken{Number: 1})
	given(invoice.NumberTaken{Number: 1}).When(number(invoice.Invoice{})).Then(invoice.NumberTaken{Number: 2})
	given(invoice.NumberTaken{Number: 1}).When(number(invoice.Invoice(issued(1)))).ThenNothing()
}
