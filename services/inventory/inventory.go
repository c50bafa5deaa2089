// Package inventory keeps stock, and reserves it for orders so that no unit is sold twice.
package inventory

import (
	"context"

	"example.com/till/aggregates/allowance"
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/reservation"
	"example.com/till/aggregates/stock"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

// The service's streams.
var (
	Reservations = &eventstore.Aggregate[reservation.Reservation]{Name: "reservation", Events: reservation.Events, Evolve: reservation.Evolve}
	Stocks       = &eventstore.Aggregate[stock.Stock]{Name: "stock", Events: stock.Events, Evolve: stock.Evolve, Snapshot: 1}
	Allowances   = &eventstore.Aggregate[allowance.Allowance]{Name: "allowance", Events: allowance.Events, Evolve: allowance.Evolve, Snapshot: 1}
	Receipts     = &eventstore.Aggregate[stock.Adjustment]{Name: "receipt", Events: stock.AdjustmentEvents, Evolve: stock.EvolveAdjustment}
	WriteOffs    = &eventstore.Aggregate[stock.Adjustment]{Name: "writeoff", Events: stock.AdjustmentEvents, Evolve: stock.EvolveAdjustment}
	Restocks     = &eventstore.Aggregate[stock.Adjustment]{Name: "restock", Events: stock.AdjustmentEvents, Evolve: stock.EvolveAdjustment}
)

// Aggregates are all that the service keeps streams of.
var Aggregates = []eventstore.AnyAggregate{Reservations, Stocks, Allowances, Receipts, WriteOffs, Restocks}

// Projections are the service's read models.
var Projections = []*eventstore.Projection{projections.StockLevels}

// Commands are the calls that need nothing but a log.
type Commands struct{ Log eventstore.Doer }

// A Service takes commands about stock.
type Service struct {
	Commands
	store *eventstore.Store
}

// New returns the service on its store.
func New(store *eventstore.Store) *Service { return &Service{Commands{store}, store} }

// Receive adds stock, once for each id.
func (c Commands) Receive(ctx context.Context, asked stock.Adjustment) (_ stock.Adjustment, replayed bool, _ error) {
	return c.adjust(ctx, Receipts, stock.Stock.Receive, asked)
}

// WriteOff removes stock, once for each id.
func (c Commands) WriteOff(ctx context.Context, asked stock.Adjustment) (_ stock.Adjustment, replayed bool, _ error) {
	return c.adjust(ctx, WriteOffs, stock.Stock.WriteOff, asked)
}

func (c Commands) adjust(
	ctx context.Context, kind *eventstore.Aggregate[stock.Adjustment],
	rule func(stock.Stock, stock.Adjustment) ([]events.Event, error), asked stock.Adjustment,
) (made stock.Adjustment, replayed bool, err error) {
	err = c.Log.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		record, shelf := kind.Load(tx, asked.ID), Stocks.Load(tx, asked.SKU)
		return func() (err error) {
			made = record.State()
			if replayed, err = made.Repeats(asked); replayed || err != nil {
				return err
			}
			err = shelf.Apply(rule(shelf.State(), asked))
			made, made.Available = asked, shelf.State().Available
			record.Append(stock.Adjusted(made))
			return err
		}
	})
	return made, replayed, err
}

// Level returns how much of a product there is, and whether it has ever had stock.
func (s *Service) Level(ctx context.Context, sku string) (projections.Level, bool, error) {
	return projections.LevelOf(ctx, s.store, sku)
}
