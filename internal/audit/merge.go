package audit

import (
	"context"
	"slices"
)

// A trail is all that the logs hold about one order, sale or deposit.
type trail struct {
	id      string
	events  []*event          // by log, then by version
	first   map[string]*event // by type
	pending bool
}

func (t *trail) has(types ...string) bool {
	return slices.ContainsFunc(types, func(name string) bool { return t.first[name] != nil })
}

// A strand is one log's streams that are named after such ids.
type strand struct {
	*cursor
	// sole is set for a log that has no book. The strand then reads all of it, and answers for what is unreadable.
	sole bool
}

// checkOrders merges the logs by order id. Each has an index in that order, so only one order is in memory.
func (a *auditor) checkOrders(ctx context.Context) error {
	err := a.merge(ctx, a.checkOrder,
		strand{a.byStream(orders, "", ""), true},
		a.family(inventory, "reservation"),
		a.family(wallet, "payment"),
		strand{a.byStream(shipping, "", ""), true},
		a.family(invoicing, "invoice"))
	a.checkEscrow()
	return err
}

// family reads a service's streams of one kind. In ASCII, "." follows "-".
func (a *auditor) family(service, name string) strand {
	return strand{cursor: a.byStream(service, name+"-", name+".")}
}

// merge checks the trail of each id in the strands.
func (a *auditor) merge(ctx context.Context, check func(*trail), strands ...strand) error {
	for t := (&trail{first: map[string]*event{}}); ; {
		if err := a.gather(ctx, strands, t); err != nil || t.id == "" {
			return err
		}
		if check(t); t.pending {
			a.report.Pending++
		}
	}
}

// gather fills the trail with the next id. At the end it leaves the id empty.
func (a *auditor) gather(ctx context.Context, strands []strand, t *trail) error {
	clear(t.first)
	*t = trail{events: t.events[:0], first: t.first}
	for _, s := range strands {
		e, err := a.nextReadable(ctx, s)
		if err != nil {
			return err
		}
		if e != nil && (t.id == "" || e.id < t.id) {
			t.id = e.id
		}
	}
	for _, s := range strands {
		if err := a.extend(ctx, t, s); err != nil {
			return err
		}
	}
	return nil
}

func (a *auditor) extend(ctx context.Context, t *trail, s strand) error {
	for ; ; s.advance() {
		e, err := a.nextReadable(ctx, s)
		if e == nil || e.id != t.id {
			return err
		}
		if s.sole {
			a.admit(e)
		}
		if t.events = append(t.events, e); t.first[e.name] == nil {
			t.first[e.name] = e
		}
	}
}

func (a *auditor) nextReadable(ctx context.Context, s strand) (*event, error) {
	for ; ; s.advance() {
		e, err := s.peek(ctx)
		if e == nil || e.fault == nil {
			return e, err
		}
		if s.sole {
			a.admit(e)
		}
	}
}

func (a *auditor) checkEscrow() {
	if !a.escrow.Equal(a.openCharges.Decimal) {
		a.flag(Escrow, wallet, "escrow", "it holds %v, but the open charges are %v", a.escrow, a.openCharges)
	}
}
