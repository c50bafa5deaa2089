package simulation

import (
	"fmt"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
)

// Outcomes count what runs have reached: event types, failure codes, refusal codes and those below.
type Outcomes map[string]int

const (
	duplicate        = "a message came again"
	repeated         = "a command was repeated"
	stockTombstone   = "a release overtook its request"
	paymentTombstone = "a refund overtook its request"
	parcelTombstone  = "a cancellation overtook its request"
	dispatchWon      = "a dispatch beat a cancellation"
	returnOvertook   = "a return overtook the completion"
)

// quantities are by product, in the catalog's order.
type quantities [len(catalog)]value.Quantity

// The books say what the shop must hold. They go by what each service has decided, by plain sums
// and the catalog's terms, and call on no aggregate.
type books struct {
	trails   []trail
	accounts [len(customers)]account

	free, supplied, sold quantities
	// The house's accounts, by the other side that each ledger entry names.
	escrow, revenue, elsewhere value.Amount
	invoices, creditNotes      int64

	reached Outcomes
	broken  string // the first rule that did not hold
}

type account struct {
	balance       value.Amount
	held, claimed quantities // claimed is reserved or bought, and not returned
}

// A trail is all that has happened to one order, in every service.
type trail struct {
	id       string
	customer int
	bought   quantities
	total    value.Amount

	paymentAsked, shipmentAsked, cancelAsked, ended, completed, incident bool
	failure                                                              events.Failure

	stockAnswered, reserved, released, committed bool
	paymentAnswered, charged, refunded, captured bool
	queued, decided, dispatched, invoiced        bool
	calledOff                                    [services]bool // which have heard that they must take nothing more

	returned, restocked, takenBack quantities // by the wallet, with restocking, and by inventory
	paidBack, credited             value.Amount
}

func (t *trail) awaitsWarehouse() bool { return t.queued && !t.decided }

func (b *books) trail(id string) *trail {
	for i := range b.trails {
		if b.trails[i].id == id {
			return &b.trails[i]
		}
	}
	b.require(false, "only an order that was placed has events")
	return &trail{}
}

func (b *books) require(holds bool, rule string) {
	if !holds && b.broken == "" {
		b.broken = rule
	}
}

func (b *books) once(happened *bool, rule string) {
	b.require(!*happened, rule)
	*happened = true
}

func equal[T comparable](b *books, found, due T, rule string) {
	if found != due {
		b.require(false, fmt.Sprintf("%s: found %v, not %v", rule, found, due))
	}
}

func (b *books) enter(at service, fact eventstore.Fact) {
	b.reached[fact.Type]++
	switch at {
	case atOrders:
		b.enterOrder(fact.Event)
	case atInventory:
		b.enterStock(fact.Event)
	case atWallet:
		b.enterPayment(fact.Event)
		b.enterMovement(fact)
		b.enterLedger(fact.Event)
	case atShipping:
		b.enterShipment(fact.Event)
	default:
		b.enterInvoice(fact.Event)
	}
}

// heard goes by deliveries, not by the tombstones that they should leave, so a missing tombstone shows.
func (b *books) heard(at service, event events.Event) {
	switch e := event.(type) {
	case events.OrderFailed:
		if at != atShipping || e.Reason == events.Forced {
			b.trail(e.Order).calledOff[at] = true
		}
	case events.CancellationRequested:
		b.trail(e.Order).calledOff[at] = true
	}
}

// overtaken counts the tombstones that a request meets when it first arrives.
func (b *books) overtaken(at service, event events.Event) {
	switch e := event.(type) {
	case events.OrderSubmitted:
		b.count(b.trail(e.Order).calledOff[at], stockTombstone)
	case events.PaymentRequested:
		b.count(b.trail(e.Order).calledOff[at], paymentTombstone)
	case events.ShipmentRequested:
		b.count(b.trail(e.Order).calledOff[at], parcelTombstone)
	}
}

func (b *books) count(happened bool, outcome string) {
	if happened {
		b.reached[outcome]++
	}
}
