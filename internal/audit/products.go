package audit

import "strings"

// products is the book of the catalog.
type products struct {
	*auditor
	rows map[string]string
}

func openProducts(a *auditor, _ *pairs) book { return &products{a, map[string]string{}} }

func (b *products) enter(e *event) {
	b.checkOwner(e, e.SKU)
	b.rows[e.id] = strings.Join([]string{
		e.Name, e.Price.String(), e.Step.String(), e.Fulfilment, optionalCell(e.BuybackPrice), boolCell(e.TrackStock),
		optionalCell(e.MaxPerCustomer), boolCell(e.Active), strings.ToLower(e.SKU + "\n" + e.Name), jsonCell(e.Attributes),
	}, separator)
}

func (b *products) stops() []stop { return []stop{{b.models["products"], b.compareRows}} }

func (b *products) compareRows(m *model) {
	for sku, row := range b.rows {
		m.expect(sku, row)
	}
}

func (*products) close() {}
