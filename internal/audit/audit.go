// Package audit checks a shop's books against its raw logs. It shares no code with the aggregates,
// the read models or the store, so a fault in one of them cannot hide itself here.
//
// It only reads, and may run under load: what a relay has yet to deliver is pending, not wrong.
package audit

import (
	"context"
	"fmt"
	"hash/maphash"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Databases are those of the services that keep a log.
type Databases struct {
	Orders, Inventory, Wallet, Shipping, Invoicing, Catalog *pgxpool.Pool
	// OutsideShipping says that another system ships, whose answers are in no log but that of orders.
	OutsideShipping bool
}

const (
	orders    = "orders"
	inventory = "inventory"
	wallet    = "wallet"
	shipping  = "shipping"
	invoicing = "invoicing"
	catalog   = "catalog"
)

// An auditor is the state of one run.
type auditor struct {
	*findings
	pools  map[string]*pgxpool.Pool
	seed   maphash.Seed
	models map[string]*model
	cuts   map[string]*cut
	moves  map[string]*moves

	activity map[activityKey]int64

	outsideShipping bool

	// What the wallets' entries have left in escrow, and what the payments say should be there.
	escrow, openCharges sum
}

// Run audits the shop, on one connection at a time. An error means that
// a database could not be read; whatever is wrong inside one is in the report.
func Run(ctx context.Context, d Databases) (Report, error) {
	a := &auditor{
		findings: newFindings(), seed: maphash.MakeSeed(), outsideShipping: d.OutsideShipping,
		models: map[string]*model{}, cuts: map[string]*cut{}, moves: map[string]*moves{}, activity: map[activityKey]int64{},
		pools: map[string]*pgxpool.Pool{
			orders: d.Orders, inventory: d.Inventory, wallet: d.Wallet, shipping: d.Shipping, invoicing: d.Invoicing, catalog: d.Catalog,
		},
	}
	// Read models come before the cuts, so that no model is ahead of the log that it is held against.
	for _, step := range []func(context.Context) error{
		a.readModels, a.takeCuts, a.checkBooks, a.checkOrders, a.compareActivity, a.checkSales, a.checkReversals, a.checkSurplusRows,
	} {
		if err := step(ctx); err != nil {
			return Report{}, fmt.Errorf("audit: %w", err)
		}
	}
	return a.report, nil
}
