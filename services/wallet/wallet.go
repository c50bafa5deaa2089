// Package wallet keeps the books: customers' credit, the payment of each order, and holdings.
package wallet

import (
	"cmp"
	"context"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/refusal"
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
	Sales        = &eventstore.Aggregate[holding.Sale]{Name: "sale", Events: holding.SaleEvents, Evolve: holding.EvolveSale}
	Returns      = &eventstore.Aggregate[payment.Return]{Name: "return", Events: payment.ReturnEvents, Evolve: payment.EvolveReturn}
)

// Aggregates are all that the service keeps streams of.
var Aggregates = []eventstore.AnyAggregate{Wallets, Payments, Holdings, Deposits, Withdrawals, Consumptions, Sales, Returns}

// Projections are the service's read models.
var Projections = []*eventstore.Projection{projections.LedgerBalances, projections.LedgerEntries, projections.HouseTotals, projections.Holdings}

const referenceNote, reasonNote = "reference", "reason"

// Commands are the calls that need nothing but a log.
type Commands struct{ Log eventstore.Doer }

// A Service takes commands about credit and holdings.
type Service struct {
	Commands
	store *eventstore.Store
}

// New returns the service on its store.
func New(store *eventstore.Store) *Service { return &Service{Commands{store}, store} }

// Deposit adds credit, once for each id.
func (c Commands) Deposit(ctx context.Context, asked wallet.Transfer, reference string) (_ wallet.Transfer, replayed bool, _ error) {
	return c.transfer(ctx, Deposits, wallet.Wallet.Deposit, asked, reference)
}

// Withdraw pays credit out, once for each id.
func (c Commands) Withdraw(ctx context.Context, asked wallet.Transfer, reference string) (_ wallet.Transfer, replayed bool, _ error) {
	return c.transfer(ctx, Withdrawals, wallet.Wallet.Withdraw, asked, reference)
}

func (c Commands) transfer(
	ctx context.Context, kind *eventstore.Aggregate[wallet.Transfer],
	rule func(wallet.Wallet, wallet.Transfer) ([]events.Event, error), asked wallet.Transfer, reference string,
) (made wallet.Transfer, replayed bool, err error) {
	err = c.Log.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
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
	return made, replayed, err
}

// Reverse gives a deposit back to its source, once.
func (c Commands) Reverse(ctx context.Context, id, reason string) (made wallet.Reversed, replayed bool, err error) {
	found, err := Deposits.Current(ctx, c.Log, id)
	if err != nil || found[0].Version == 0 {
		return made, false, cmp.Or(err, refusal.New(refusal.NotFound, "there is no deposit %s", id))
	}
	err = c.Log.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
		record, purse := Deposits.Load(tx, id), Wallets.Load(tx, found[0].State.Customer)
		return func() error {
			toDeposit, toWallet := record.State().Reverse(purse.State())
			purse.Append(toWallet...)
			record.Append(toDeposit...)
			if made, replayed = *record.State().Reversed, len(toDeposit) == 0; !replayed {
				record.Note(found[0].State.Customer, eventstore.Notes{reasonNote: reason})
			}
			return nil
		}
	})
	return made, replayed, err
}
