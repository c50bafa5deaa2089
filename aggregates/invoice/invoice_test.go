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

func TestAReturnGetsOneCreditNoteAndNeverBeforeItsInvoice(t *testing.T) {
	returned := events.GoodsReturned{ID: "r1", Order: "o1", Sequence: 1, Amount: 1_25, Lines: []events.ReturnedLine{{SKU: "AU", Quantity: 2500, Total: 1_25}}}
	credit := func(b invoice.Billing) ([]events.Event, error) {
		decided, _ := b.Credit(returned, invoice.Series{Last: 6}, now)
		return decided, nil
	}
	note := invoice.CreditNoteIssued{Invoice: invoice.Invoice(issued(7)), Corrects: 42, Return: "r1", Sequence: 1}
	note.Total, note.Lines = 1_25, []events.Line{{SKU: "AU", Name: "Gold", Quantity: 2500, UnitPrice: 5_0000, Total: 1_25}}

	given, deferred := spec.For(t, invoice.Events, invoice.Evolve), invoice.CreditDeferred(returned)
	given(issued(42)).When(credit).Then(note)
	given(issued(42), note).When(credit).ThenNothing()
	given().When(credit).Then(deferred)
	given(deferred).When(credit).ThenNothing()
	given(deferred, issued(42)).When(credit).Then(note)
	given(deferred, issued(42), note).When(credit).ThenNothing()
}
