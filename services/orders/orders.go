// Package orders runs the checkout saga. It asks the other services for each step by an event,
// and goes on only when they have answered by one.
package orders

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

// Orders are the streams "order-{id}".
var Orders = &eventstore.Aggregate[order.Order]{Name: "order", Events: order.Events, Evolve: order.Evolve}

// Aggregates are all that the service keeps streams of.
var Aggregates = []eventstore.AnyAggregate{Orders}

// Projections are the service's read models.
var Projections = []*eventstore.Projection{projections.OrderStatus, projections.OrderActivity}

// Commands are the calls that need nothing but a log and the shop's terms.
type Commands struct {
	Log   eventstore.Doer
	Terms order.Terms
}

// A Service takes and answers for orders. Where a call names a customer, an empty one stands for any.
type Service struct {
	Commands
	store  *eventstore.Store
	idSalt uuid.UUID

	// StopWaiting has every call that waits for an order return it as it is.
	StopWaiting context.CancelFunc
	waiting     context.Context
}

// Open starts the service on its store. The first start fixes the currency; another is refused.
func Open(ctx context.Context, store *eventstore.Store, terms order.Terms, currency string) (*Service, error) {
	if _, err := store.DB().Exec(ctx, `INSERT INTO shop (currency) VALUES ($1) ON CONFLICT DO NOTHING`, currency); err != nil {
		return nil, err
	}
	s := &Service{Commands: Commands{store, terms}, store: store}
	var stored string
	if err := store.DB().QueryRow(ctx, `SELECT currency, id_salt FROM shop`).Scan(&stored, &s.idSalt); err != nil {
		return nil, err
	}
	if stored != currency {
		return nil, fmt.Errorf("this shop keeps its books in %s, so the currency cannot be %s", stored, currency)
	}
	s.waiting, s.StopWaiting = context.WithCancel(context.Background())
	return s, nil
}

// IDSalt is the shop's secret namespace for order ids that are derived from idempotency keys.
func (s *Service) IDSalt() uuid.UUID { return s.idSalt }
