package audit

// invoices is the book of invoicing.
type invoices struct {
	*auditor
	pairs *pairs
	last  map[string]int64 // by series, which is the id of its counter
}

func openInvoices(a *auditor, p *pairs) book {
	return &invoices{auditor: a, pairs: p, last: map[string]int64{}}
}

func (b *invoices) enter(e *event) {
	switch e.name {
	case "NumberTaken":
		b.pairs.entry(e, movement{kind: e.id, id: intCell(e.Number)})
	case "InvoiceIssued":
		b.checkNumber(e, "invoices")
		b.compareRow(e, e.Total, "invoice", "")
	case "CreditNoteIssued":
		b.checkNumber(e, "credit_notes")
		b.compareRow(e, -e.Total, "credit_note", intCell(e.InvoiceNumber))
	}
}

func (b *invoices) compareRow(e *event, total number, kind, corrects string) {
	if m := b.models["invoices"]; m.includes(e) {
		m.expect(e.id, intCell(e.position), intCell(e.Number), e.Customer, total.String(), e.Currency, kind, corrects, e.Return, timeCell(e.IssuedAt))
	}
}

// checkNumber checks that a document has the next number of its series, and has taken it from the counter.
func (b *invoices) checkNumber(e *event, series string) {
	if last := b.last[series]; e.Number != last+1 {
		b.blame(Numbering, e, "has the number %d, after %d", e.Number, last)
	}
	b.last[series] = e.Number
	b.pairs.record(e, movement{kind: series, id: intCell(e.Number)})
}

func (*invoices) stops() []stop { return nil }
func (*invoices) close()        {}
