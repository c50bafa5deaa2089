package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// A book checks what holds within one log. It is given the events in the order of writing.
type book interface {
	enter(*event)
	// stops returns the read models that are compared with the book as a whole.
	stops() []stop
	close()
}

// A stop is a comparison to make when a book has reached a read model's position.
type stop struct {
	*model
	compare func(*model)
}

func (a *auditor) checkBooks(ctx context.Context) error {
	for _, b := range []struct {
		service string
		open    func(*auditor, *pairs) book
	}{{wallet, openMoney}, {inventory, openStock}, {invoicing, openInvoices}, {catalog, openProducts}} {
		p := newPairs(a.findings)
		if err := a.walk(ctx, a.byPosition(b.service), b.open(a, p), p); err != nil {
			return err
		}
	}
	return nil
}

func (a *auditor) walk(ctx context.Context, log *cursor, b book, p *pairs) error {
	stops := b.stops()
	slices.SortFunc(stops, func(s, t stop) int { return cmp.Compare(s.position, t.position) })
	for ; ; log.advance() {
		e, err := log.peek(ctx)
		if err != nil {
			return err
		}
		for ; len(stops) > 0 && (e == nil || !stops[0].includes(e)); stops = stops[1:] {
			stops[0].compare(stops[0].model)
		}
		if e == nil {
			p.close()
			b.close()
			return nil
		}
		if a.admit(e) {
			b.enter(e)
		}
	}
}

// checkTotal checks a running total that an event states against the one before it.
func (f *findings) checkTotal(e *event, before, change, stated number) {
	if before+change != stated {
		f.blame(RunningTotal, e, "changes %v by %v and states %v", before, change, stated)
	}
	f.checkFloor(e, change, stated)
}

func (f *findings) checkFloor(e *event, change, after number) {
	if change < 0 && after < 0 {
		f.blame(BelowZero, e, "leaves %v", after)
	}
}

// checkOwner checks that an event is in the stream of the id that it names.
func (f *findings) checkOwner(e *event, id string) {
	if e.id != id {
		f.blame(Mismatch, e, "belongs to %q", id)
	}
}

// checkRecord checks the event that makes a movement happen once, by being the first in the stream of its id.
func (f *findings) checkRecord(e *event) {
	f.checkOwner(e, e.ID)
	if e.version != 1 {
		f.blame(Duplicate, e, "records the movement again")
	}
}

// signed returns n, or its negative if it is taken away.
func signed(n number, taken bool) number {
	if taken {
		return -n
	}
	return n
}

var escaper = strings.NewReplacer("%", "%25", "-", "%2D")

// pairID is the id of a customer's stream for one product.
func pairID(customer, sku string) string { return escaper.Replace(customer) + "-" + sku }
