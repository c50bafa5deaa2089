package orders

import (
	"context"

	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// histories folds an order's stream into its state after each event. It is only ever read.
var histories = &eventstore.Aggregate[[]Order]{Name: Orders.Name, Events: order.Events, Evolve: func(past []Order, event eventstore.Event) []Order {
	var last Order
	if len(past) > 0 {
		last = past[len(past)-1]
	}
	return append(past, Order{Order: order.Evolve(last.Order, event)})
}}

// Histories returns each order as it was at every version, from 1, with the details that it has now.
func (s *Service) Histories(ctx context.Context, ids ...string) ([][]Order, error) {
	found, err := histories.Get(ctx, s.store, ids...)
	if err != nil {
		return nil, err
	}
	notes, err := Orders.Notes(ctx, s.store, ids...)
	for i, past := range found {
		for version := range past {
			past[version].Details = detailsOf(notes[i])
		}
	}
	return found, err
}

// Customers returns whose each order is.
func (s *Service) Customers(ctx context.Context, ids ...string) ([]string, error) {
	states, err := Orders.Get(ctx, s.store, ids...)
	return database.Column(states, func(o *order.Order) string { return o.Customer }), err
}
