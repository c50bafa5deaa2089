// Package shipping alone decides whether an order's goods leave: at once if they are instant,
// and otherwise on the warehouse's word, unless a cancellation got there first.
package shipping

import (
	"context"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/shipment"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

// Shipments are the streams "shipment-{order}".
var Shipments = &eventstore.Aggregate[shipment.Shipment]{Name: "shipment", Events: shipment.Events, Evolve: shipment.Evolve}

// Aggregates are all that the service keeps streams of.
var Aggregates = []eventstore.AnyAggregate{Shipments}

// Projections are the service's read models.
var Projections = []*eventstore.Projection{projections.Shipments}

// FromOrders is what shipping hears from orders.
var FromOrders = []eventstore.Reaction{
	eventstore.On(ship),           // ShipmentRequested
	eventstore.On(cancel),         // CancellationRequested
	eventstore.On(cancelIfForced), // OrderFailed
}

func ship(tx *eventstore.Tx, e events.ShipmentRequested) eventstore.Decide {
	parcel := Shipments.Load(tx, e.Order)
	return func() error {
		parcel.Append(parcel.State().Request(e)...)
		return nil
	}
}

func cancel(tx *eventstore.Tx, e events.CancellationRequested) eventstore.Decide {
	parcel := Shipments.Load(tx, e.Order)
	return func() error {
		parcel.Append(parcel.State().Cancel(e.Order, e.Customer)...)
		return nil
	}
}

// Any other failure comes before the request to ship, or after shipping's own answer.
func cancelIfForced(tx *eventstore.Tx, e events.OrderFailed) eventstore.Decide {
	if e.Reason != events.Forced {
		return nil
	}
	return cancel(tx, events.CancellationRequested{Order: e.Order, Customer: e.Customer, Reason: e.Reason})
}

// Commands are the calls that need nothing but a log.
type Commands struct{ Log eventstore.Doer }

// A Service takes the warehouse's commands.
type Service struct {
	Commands
	store *eventstore.Store
}

// New returns the service on its store.
func New(store *eventstore.Store) *Service { return &Service{Commands{store}, store} }

// Dispatch records that a pending shipment leaves. Hand the parcel over only if it succeeds.
func (c Commands) Dispatch(ctx context.Context, order, trackingNumber string) error {
	return c.Log.Do(ctx, Shipments.Command(order, func(s shipment.Shipment) ([]events.Event, error) { return s.Dispatch(trackingNumber) }))
}

// Fail records that a pending shipment cannot be sent.
func (c Commands) Fail(ctx context.Context, order, reason string) error {
	return c.Log.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		parcel := Shipments.Load(tx, order)
		return func() error {
			if parcel.State().Status == shipment.Pending {
				parcel.Note(parcel.State().Customer, eventstore.Notes{reasonNote: reason})
			}
			return parcel.Apply(parcel.State().Fail())
		}
	})
}

// AwaitDecision returns once the order's shipment is decided, wait has passed or shipping proves to be down.
func (s *Service) AwaitDecision(ctx context.Context, order string, wait time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, wait) // for the read too
	defer cancel()
	_, _ = Shipments.Await(ctx, s.store, order, wait, shipment.Shipment.Decided)
}
