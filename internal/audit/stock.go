package audit

import (
	"maps"
	"slices"
	"strings"
)

// stock is the book of inventory.
type stock struct {
	*auditor
	pairs      *pairs
	claims     *moves
	available  map[string]number // by the stock streams
	levels     map[string]level  // by the adjustments and the reservations
	allowances map[string]number
}

type level struct{ onHand, reserved number }

func openStock(a *auditor, p *pairs) book {
	return &stock{
		auditor: a, pairs: p, claims: a.openMoves(inventory),
		available: map[string]number{}, levels: map[string]level{}, allowances: map[string]number{},
	}
}

func (b *stock) enter(e *event) {
	switch e.name {
	case "StockReserved":
		b.enterDecision(e, level{reserved: +1})
	case "StockReleased":
		b.enterDecision(e, level{reserved: -1})
	case "StockCommitted":
		b.enterDecision(e, level{onHand: -1, reserved: -1})
	case "StockReturned":
		if b.claims.lead(e); e.Restock {
			b.enterDecision(e, level{onHand: +1})
		}
	case "StockHeld", "StockFreed":
		b.enterMove(e, b.available, signed(e.Quantity, e.name == "StockHeld"))
	case "AllowanceUsed", "AllowanceRestored":
		b.enterMove(e, b.allowances, signed(e.Quantity, e.name == "AllowanceRestored"))
	case "StockReceived":
		b.enterAdjustment(e, "receipt", e.Quantity)
	case "StockRestocked":
		b.enterAdjustment(e, "restock", e.Quantity)
	case "StockWrittenOff":
		b.enterAdjustment(e, "writeoff", -e.Quantity)
	case "AdjustmentRecorded":
		b.checkRecord(e)
		b.pairs.record(e, movement{kind: e.family, id: e.ID, owner: e.SKU, change: signed(e.Quantity, e.family == "writeoff"), after: e.Available})
	}
}

// enterDecision changes the level of each tracked item by so much for each unit.
func (b *stock) enterDecision(e *event, each level) {
	b.claims.lead(e)
	for _, it := range e.Items {
		if !it.Untracked {
			b.raise(it.SKU, each.onHand*it.Quantity, each.reserved*it.Quantity)
		}
	}
}

func (b *stock) enterMove(e *event, totals map[string]number, change number) {
	b.claims.follow(e)
	totals[strings.Clone(e.id)] += change
	b.checkFloor(e, change, totals[e.id])
}

func (b *stock) enterAdjustment(e *event, kind string, change number) {
	b.checkOwner(e, e.SKU)
	b.checkTotal(e, b.available[e.id], change, e.Available)
	b.available[e.id] += change
	b.raise(e.id, change, 0)
	b.pairs.entry(e, movement{kind: kind, id: e.ID, owner: e.id, change: change, after: e.Available})
}

func (b *stock) raise(sku string, onHand, reserved number) {
	before := b.levels[sku]
	b.levels[sku] = level{before.onHand + onHand, before.reserved + reserved}
}

func (b *stock) stops() []stop { return []stop{{b.models["stock_levels"], b.compareLevels}} }

func (b *stock) compareLevels(m *model) {
	for sku, l := range b.levels {
		m.expect(sku, l.onHand.String(), l.reserved.String())
	}
}

func (b *stock) close() {
	for sku := range b.available {
		b.raise(sku, 0, 0)
	}
	for _, sku := range slices.Sorted(maps.Keys(b.levels)) {
		if l := b.levels[sku]; l.onHand-l.reserved != b.available[sku] {
			b.flag(StockSum, inventory, "stock-"+sku, "%v are on hand and %v reserved, but %v available", l.onHand, l.reserved, b.available[sku])
		}
	}
}
