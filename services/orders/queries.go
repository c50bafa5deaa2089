package orders

import (
	"context"
	"time"

	"example.com/till/aggregates/order"
	"example.com/till/aggregates/refusal"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

// An Order is an order's state with what is kept out of its events.
type Order struct {
	order.Order
	Details
}

// Details are the free text of an order. They go when its customer is erased.
type Details struct {
	Reference     string
	ShipTo        string // a JSON object in a canonical form
	ForcedBecause string
}

func (d Details) notes() eventstore.Notes {
	if d == (Details{}) {
		return nil
	}
	return eventstore.Notes{"reference": d.Reference, "ship_to": d.ShipTo, "reason": d.ForcedBecause}
}

func detailsOf(notes eventstore.Notes) Details {
	return Details{Reference: notes["reference"], ShipTo: notes["ship_to"], ForcedBecause: notes["reason"]}
}

// Get returns the customer's order.
func (s *Service) Get(ctx context.Context, id, customer string) (Order, error) {
	found, err := s.GetAll(ctx, id)
	if err != nil {
		return Order{}, err
	}
	return found[0], mustOwn(found[0].Order, id, customer)
}

// State returns anyone's order without its details; one that was never placed does not exist.
func (s *Service) State(ctx context.Context, id string) (order.Order, error) {
	o, _, err := Orders.Latest(ctx, s.store, id)
	return o, err
}

// GetAll returns an order for each id; one that was never placed does not exist.
func (s *Service) GetAll(ctx context.Context, ids ...string) ([]Order, error) {
	states, err := Orders.Get(ctx, s.store, ids...)
	if err != nil {
		return nil, err
	}
	notes, err := Orders.Notes(ctx, s.store, ids...)
	if err != nil {
		return nil, err
	}
	found := make([]Order, len(ids))
	for i := range found {
		found[i] = Order{states[i], detailsOf(notes[i])}
	}
	return found, nil
}

// List returns orders placed before a time, if it is not zero, newest first.
func (s *Service) List(ctx context.Context, filter projections.OrderFilter, before time.Time, limit int) ([]projections.Ref, error) {
	if !before.IsZero() {
		last, err := s.store.PositionBefore(ctx, before)
		if err != nil {
			return nil, err
		}
		if filter.Before == 0 || last < filter.Before {
			filter.Before = last + 1
		}
	}
	return projections.Orders(ctx, s.store, filter, limit)
}

// Unsettled counts the orders that are open, or failed and not yet settled, by status.
func (s *Service) Unsettled(ctx context.Context) ([]projections.Backlog, error) {
	return projections.Unsettled(ctx, s.store)
}

func (s *Service) withDetails(ctx context.Context, o order.Order) (Order, error) {
	notes, err := Orders.Notes(ctx, s.store, o.ID)
	return Order{o, detailsOf(notes[0])}, err
}

// mustOwn makes someone else's order look like none.
func mustOwn(o order.Order, id, customer string) error {
	if !o.Exists() || customer != "" && o.Customer != customer {
		return refusal.New(refusal.NotFound, "there is no order %s", id)
	}
	return nil
}

// Activity describes the orders of the intervals between consecutive whole seconds.
func (s *Service) Activity(ctx context.Context, bounds []time.Time) ([]projections.Activity, error) {
	return projections.ActivityBetween(ctx, s.store, bounds)
}
