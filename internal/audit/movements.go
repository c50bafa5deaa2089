package audit

import "context"

// checkSales holds each sale against its restock, which has the same id.
func (a *auditor) checkSales(ctx context.Context) error {
	return a.merge(ctx, a.checkSale, a.family(wallet, "sale"), a.family(inventory, "restock"))
}

func (a *auditor) checkSale(t *trail) {
	sale, restock := t.first["HoldingSold"], t.first["AdjustmentRecorded"]
	switch {
	case sale == nil:
		a.blame(MissingCause, restock, "needs a sale in wallet, and there is none")
	case restock == nil && !sale.Untracked:
		a.miss(t, sale, in(inventory, "StockRestocked"))
	case restock != nil && (sale.Untracked || restock.SKU != sale.SKU || restock.Quantity != sale.Quantity):
		a.blame(Mismatch, restock, "restocks other goods than were sold")
	}
	if sale != nil && !sale.Proceeds.isProceeds(sale.UnitPrice, sale.Quantity) {
		a.blame(Mismatch, sale, "pays %v for %v units at %v", sale.Proceeds, sale.Quantity, sale.UnitPrice)
	}
}

// checkReversals holds each reversal against its deposit, whose stream it is in.
func (a *auditor) checkReversals(ctx context.Context) error {
	return a.merge(ctx, func(t *trail) { t.each("DepositReversed", func(e *event) { a.checkReversal(t, e) }) }, a.family(wallet, "deposit"))
}

func (a *auditor) checkReversal(t *trail, e *event) {
	switch deposit := t.first["TransferRecorded"]; {
	case deposit == nil:
		a.blame(MissingCause, e, "reverses a deposit that was never made")
	case e != t.first[e.name]:
		a.blame(Duplicate, e, "reverses the deposit again")
	case e.ID != deposit.ID || e.Customer != deposit.Customer || e.Source != deposit.Source || e.Taken+e.Lost != deposit.Amount:
		a.blame(Mismatch, e, "does not undo %v from %q to %q", deposit.Amount, deposit.Source, deposit.Customer)
	case e.Lost > 0 && e.Balance > 0:
		a.blame(Mismatch, e, "books a loss while the wallet holds %v", e.Balance)
	}
}
