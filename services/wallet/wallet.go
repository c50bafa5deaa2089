// Package wallet keeps the books: customers' credit, the payment of each order, and holdings.
package wallet

import (
	"context"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
	"example.com/till/eventstore"
	"example.com/till/projections"
)

// The service's streams.
var (
	Wallets      = &eventstore.Aggregate[wallet.Wallet]{Name: "wallet", Events: wallet.Events, Evolve: wallet.Evolve, Snapshot: 1}
	Payments     = &eventstore.Aggregate[payment.Payment]{Name: "payment", Events: payment.Events, Evolve: payment.Evolve}
	Holdings     = &eventstore.Aggregate[holding.Holding]{Name: "holding", Events: holding.Events, Evolve: holding.Evolve, Snapshot: 1}
	Deposits     = &eventstore.Aggregate[wallet.Transfer]{Name: "deposit", Events: wallet.TransferEvents, Evolve: wallet.EvolveTransfer}
	Withdrawals  = &eventstore.Aggregate[wallet.Transfer]{Name: "withdrawal", Events: wallet.TransferEvents, Evolve: wallet.EvolveTransfer}
	Consumptions = &eventstore.Aggregate[holding.Consumption]{Name: "consumption", Events: holding.ConsumptionEvents, Evolve: holding.EvolveConsumption}
)

// Aggregates are all that the service keeps streams of.
var Aggregates = []eventstore.AnyAggregate{Wallets, Payments, Holdings, Deposits, Withdrawals, Consumptions}

// Projections are the service's read models.
var Projections = []*eventstore.Projection{projections.LedgerBalances, projections.LedgerEntries, projections.HouseTotals, projections.Holdings}

const referenceNote = "reference"

// A Service takes commands about credit and holdings.
type Service struct{ store *eventstore.Store }

// New returns the service on its store.
func New(store *eventstore.Store) *Service { return &Service{store} }

// Deposit adds credit, once for each id.
func (s *Service) Deposit(ctx context.Context, asked wallet.Transfer, reference string) (_ wallet.Transfer, replayed bool, _ error) {
	return s.transfer(ctx, Deposits, wallet.Wallet.Deposit, asked, reference)
}

// Withdraw pays credit out, once for each id.
func (s *Service) Withdraw(ctx context.Context, asked wallet.Transfer, reference string) (_ wallet.Transfer, replayed bool, _ error) {
	return s.transfer(ctx, Withdrawals, wallet.Wallet.Withdraw, asked, reference)
}

func (s *Service) transfer(
	ctx context.Context, kind *eventstore.Aggregate[wallet.Transfer],
	rule func(wallet.Wallet, wallet.Transfer) ([]events.Event, error), asked wallet.Transfer, reference string,
) (made wallet.Transfer, replayed bool, err error) {
	err = s.store.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		record, purse := kind.Load(tx, asked.ID), Wallets.Load(tx, asked.Customer)
		return func() (err error) {
			made = record.State()
			if replayed, err = made.Repeats(asked); replayed || err != nil {
				return err
			}
			err = purse.Apply(rule(purse.State(), asked))
			made, made.Balance = asked, purse.State().Balance
			record.Append(wallet.Transferred(made))
			record.Note(asked.Customer, eventstore.Notes{referenceNote: reference})
			return err
		}
	})
	if err != nil || !replayed {
		return made, false, err
	}
	notes, err := kind.Notes(ctx, s.store, asked.ID)
	if err == nil && notes[0][referenceNote] != reference {
		err = refusal.KeyReused()
	}
	return made, true, err
}

// Consume uses up units of a holding, once for each id.
func (s *Service) Consume(ctx context.Context, asked holding.Consumption) (made holding.Consumption, replayed bool, err error) {
	err = s.store.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		record, held := Consumptions.Load(tx, asked.ID), Holdings.Load(tx, value.Pair(asked.Customer, asked.SKU))
		return func() (err error) {
			made = record.State()
			if replayed, err = made.Repeats(asked); replayed || err != nil {
				return err
			}
			err = held.Apply(held.State().Debit(asked.Customer, asked.SKU, asked.Quantity))
			made, made.Held = asked, held.State().Quantity
			record.Append(holding.Consumed(made))
			return err
		}
	})
	return made, replayed, err
}
