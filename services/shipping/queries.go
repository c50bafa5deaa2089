package shipping

import (
	"context"

	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/shipment"
	"example.com/till/projections"
)

const reasonNote = "reason"

// A Shipment is a shipment's state, with the warehouse's reason if it failed.
type Shipment struct {
	shipment.Shipment
	Reason string
}

// GetAll returns the shipment of each order.
func (s *Service) GetAll(ctx context.Context, orders ...string) ([]Shipment, error) {
	states, err := Shipments.Get(ctx, s.store, orders...)
	if err != nil {
		return nil, err
	}
	notes, err := Shipments.Notes(ctx, s.store, orders...)
	found := make([]Shipment, len(orders))
	for i := range found {
		found[i] = Shipment{states[i], notes[i][reasonNote]}
	}
	return found, err
}

// List returns the orders of shipments with a status, or of all, oldest first.
func (s *Service) List(ctx context.Context, status shipment.Status, after int64, limit int) ([]projections.Ref, error) {
	return projections.ShipmentsIn(ctx, s.store, status, after, limit)
}

// Track returns the order of the customer's shipment with the tracking number.
// An empty customer stands for any.
func (s *Service) Track(ctx context.Context, customer, trackingNumber string) (order string, err error) {
	if order, ok := shipment.OrderOf(trackingNumber); ok {
		found, _, err := Shipments.Latest(ctx, s.store, order)
		if err != nil || found.TrackingNumber == trackingNumber && (customer == "" || customer == found.Customer) {
			return order, err
		}
	}
	if order, err = projections.TrackedOrder(ctx, s.store, customer, trackingNumber); err == nil && order == "" {
		err = refusal.New(refusal.NotFound, "no shipment has this tracking number")
	}
	return order, err
}
