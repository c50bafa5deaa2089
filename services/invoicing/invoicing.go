// Package invoicing issues one invoice for each completed order, numbered without gaps.
package invoicing

import (
	"context"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/invoice"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

// The service's streams.
var (
	Invoices = &eventstore.Aggregate[invoice.Invoice]{Name: "invoice", Events: invoice.Events, Evolve: invoice.Evolve}
	Counters = &eventstore.Aggregate[invoice.Series]{Name: "counter", Events: invoice.SeriesEvents, Evolve: invoice.EvolveSeries, Snapshot: 1}
)

// Aggregates are all that the service keeps streams of.
var Aggregates = []eventstore.AnyAggregate{Invoices, Counters}

// Projections are the service's read models.
var Projections = []*eventstore.Projection{projections.Invoices}

// A Service issues invoices in the shop's currency.
type Service struct {
	store    *eventstore.Store
	currency string
}

// New returns the service on its store.
func New(store *eventstore.Store, currency string) *Service { return &Service{store, currency} }

// FromOrders is what invoicing hears from orders.
func (s *Service) FromOrders() []eventstore.Reaction {
	return []eventstore.Reaction{eventstore.On(s.issue)} // OrderCompleted
}

func (s *Service) issue(tx *eventstore.Tx, e events.OrderCompleted) eventstore.Decide {
	bill, series := Invoices.Load(tx, e.Order), Counters.Load(tx, "invoices")
	return func() error {
		issued, numbered := bill.State().Issue(e, series.State(), s.currency, tx.Now())
		bill.Append(issued...)
		series.Append(numbered...)
		return nil
	}
}

// Get returns an order's invoice, waiting up to wait for it to exist.
func (s *Service) Get(ctx context.Context, order string, wait time.Duration) (invoice.Invoice, error) {
	watch := Invoices.Watch(s.store, order)
	defer watch.Close()
	found, version, err := Invoices.Latest(ctx, s.store, order)
	if err != nil {
		return found, err
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return watch.Until(ctx, found, version, invoice.Invoice.Exists), nil
}

// GetAll returns the invoice of each order.
func (s *Service) GetAll(ctx context.Context, orders ...string) ([]invoice.Invoice, error) {
	return Invoices.Get(ctx, s.store, orders...)
}

// List returns the orders invoiced in a range of time and after a position, by number.
func (s *Service) List(ctx context.Context, from, to time.Time, after int64, limit int) ([]projections.Ref, error) {
	span, err := projections.SpanOf(ctx, s.store, from, to)
	if err != nil {
		return nil, err
	}
	return projections.InvoicesIn(ctx, s.store, span.Past(after), limit)
}
