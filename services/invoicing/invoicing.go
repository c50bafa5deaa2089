// Package invoicing issues one invoice for each completed order and one credit note for each return,
// each kind numbered without gaps.
package invoicing

import (
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/invoice"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

// The service's streams.
var (
	Invoices = &eventstore.Aggregate[invoice.Billing]{Name: "invoice", Events: invoice.Events, Evolve: invoice.Evolve}
	Counters = &eventstore.Aggregate[invoice.Series]{Name: "counter", Events: invoice.SeriesEvents, Evolve: invoice.EvolveSeries, Snapshot: 1}
)

// The ids of the counters.
const invoices, creditNotes = "invoices", "credit_notes"

// Aggregates are all that the service keeps streams of.
var Aggregates = []eventstore.AnyAggregate{Invoices, Counters}

// Projections are the service's read models.
var Projections = []*eventstore.Projection{projections.Invoices}

// A Service answers for the invoices and credit notes that the reactions have issued.
type Service struct{ store *eventstore.Store }

// New returns the service on its store.
func New(store *eventstore.Store) *Service { return &Service{store} }

// FromOrders is what invoicing hears from orders. It bills in the given currency.
func FromOrders(currency string) []eventstore.Reaction {
	return []eventstore.Reaction{
		eventstore.On(func(tx *eventstore.Tx, e events.OrderCompleted) eventstore.Decide { return issue(tx, e, currency) }),
	}
}

// FromWallet is what invoicing hears from the wallet.
var FromWallet = []eventstore.Reaction{eventstore.On(credit)} // GoodsReturned

// issue bills an order, and then credits the returns that have overtaken its completion.
func issue(tx *eventstore.Tx, e events.OrderCompleted, currency string) eventstore.Decide {
	bill, series, notes := Invoices.Load(tx, e.Order), Counters.Load(tx, invoices), Counters.Load(tx, creditNotes)
	return func() error {
		issued, taken := bill.State().Issue(e, series.State(), currency, tx.Now())
		bill.Append(issued...)
		series.Append(taken...)
		for _, returned := range bill.State().Waiting {
			creditOn(bill, notes, returned, tx.Now())
		}
		return nil
	}
}

func credit(tx *eventstore.Tx, e events.GoodsReturned) eventstore.Decide {
	bill, notes := Invoices.Load(tx, e.Order), Counters.Load(tx, creditNotes)
	return func() error {
		creditOn(bill, notes, e, tx.Now())
		return nil
	}
}

func creditOn(bill eventstore.Stream[invoice.Billing], series eventstore.Stream[invoice.Series], e events.GoodsReturned, now time.Time) {
	issued, taken := bill.State().Credit(e, series.State(), now)
	bill.Append(issued...)
	series.Append(taken...)
}
