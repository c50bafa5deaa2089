// Package orders runs the checkout saga. It asks the other services for each step by an event,
// and goes on only when they have answered by one.
package orders

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

// Orders are the streams "order-{id}".
var Orders = &eventstore.Aggregate[order.Order]{Name: "order", Events: order.Events, Evolve: order.Evolve}

// Aggregates are all that the service keeps streams of.
var Aggregates = []eventstore.AnyAggregate{Orders}

// Projections are the service's read models.
var Projections = []*eventstore.Projection{projections.OrderStatus}

// A Service takes and answers for orders.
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

// FromInventory is what orders hears from inventory.
func (c Commands) FromInventory() []eventstore.Reaction {
	return []eventstore.Reaction{
		hear(c.Terms, func(e events.StockReserved) string { return e.Order }),
		hear(c.Terms, func(e events.StockReservationFailed) string { return e.Order }),
		hear(c.Terms, func(e events.StockReleased) string { return e.Order }),
	}
}

// FromWallet is what orders hears from the wallet.
func (c Commands) FromWallet() []eventstore.Reaction {
	return []eventstore.Reaction{
		hear(c.Terms, func(e events.PaymentProcessed) string { return e.Order }),
		hear(c.Terms, func(e events.PaymentFailed) string { return e.Order }),
		hear(c.Terms, func(e events.PaymentRefunded) string { return e.Order }),
		hear(c.Terms, func(e events.PaymentVoided) string { return e.Order }),
		hear(c.Terms, func(e events.GoodsReturned) string { return e.Order }),
	}
}

// FromShipping is what orders hears from shipping.
func (c Commands) FromShipping() []eventstore.Reaction {
	return []eventstore.Reaction{
		hear(c.Terms, func(e events.ShipmentDispatched) string { return e.Order }),
		hear(c.Terms, func(e events.ShipmentFailed) string { return e.Order }),
		hear(c.Terms, func(e events.ShipmentCancelled) string { return e.Order }),
	}
}

func hear[E events.Event](terms order.Terms, orderOf func(E) string) eventstore.Reaction {
	return eventstore.On(func(tx *eventstore.Tx, answer E) eventstore.Decide {
		o := Orders.Load(tx, orderOf(answer))
		return func() error {
			o.Append(o.State().Hear(answer, terms, tx.Now())...)
			return nil
		}
	})
}
