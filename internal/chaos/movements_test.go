package chaos

import (
	"cmp"
	"fmt"

	"github.com/google/uuid"
)

// A refused movement leaves no trace, so a copy that a frozen replica still has could succeed later.
// Clients therefore ask only for movements that must succeed in the end, or that never can.

// move has the shop make a movement, of the amount that the client has worked out.
func (c *client) move(k kind, q request, amount int) error {
	q.key = uuid.NewString()
	a, err := c.send(q)
	if err != nil {
		return err
	}
	if c.tally.add(k); amount > 0 && cmp.Or(a.Amount, a.Proceeds) != cents(amount) {
		return fmt.Errorf("%s %s should move %s: %s", q.path, q.body, cents(amount), a.text)
	}
	return nil
}

func (c *client) deposit() error {
	amount := 1 + c.choices.IntN(500)
	c.pauper.balance.Add(int64(amount))
	return c.move(deposited, request{path: "admin/customers/" + c.pauper.ID + "/deposits", body: `{"amount": ` + cents(amount) + `}`}, amount)
}

func (c *client) receive() error {
	c.record.stock[ticket].Add(1)
	return c.move(received, request{path: "admin/products/" + c.record.skus[ticket] + "/receipts", body: `{"quantity": 1}`}, 0)
}

// afterBuying goes on with an order if it completes.
func (c *client) afterBuying(units basket, then func(*order) error) error {
	o := c.newOrder(units)
	if err := c.follow(o); err != nil || o.outcome != completed {
		return err
	}
	return then(o)
}

func (c *client) buyAndReadInvoice() error {
	return c.afterBuying(basket{potion: 1}, func(o *order) error {
		a, err := c.send(request{apiKey: o.buyer.Key, path: "orders/" + o.id + "/invoice", notYet: "not_found"})
		o.invoice = a.Number
		c.tally.add(invoiced)
		return err
	})
}

func (c *client) buyAndSell() error {
	g, units := []good{potion, dust}[c.choices.IntN(2)], 1+c.choices.IntN(3)
	return c.afterBuying(basket{potion: 3, dust: 3}, func(o *order) error {
		proceeds := units * catalog[g].buyback / 100
		o.buyer.balance.Add(int64(proceeds))
		c.record.handOver(o.buyer, g, -units, true)
		return c.move(sold, request{apiKey: o.buyer.Key, path: "desk/sell", body: c.record.line(g, units), notYet: "over_holding"}, proceeds)
	})
}

// buyAndReturn gives back a part, which is rounded down, or a whole line, for what it cost.
func (c *client) buyAndReturn() error {
	const bought = 4
	units, restock := 1+c.choices.IntN(bought), c.choices.IntN(2) == 0
	return c.afterBuying(basket{potion: 1, dust: bought}, func(o *order) error {
		if o.refunded = units * catalog[dust].price / 100; units == bought {
			o.refunded = basket{dust: bought}.total()
		}
		o.buyer.balance.Add(int64(o.refunded))
		c.record.handOver(o.buyer, dust, -units, restock)
		body := fmt.Sprintf(`{%s, "restock": %t}`, c.record.lines(basket{dust: units}), restock)
		return c.move(returned, request{path: "admin/orders/" + o.id + "/returns", body: body, notYet: "over_holding"}, o.refunded)
	})
}

func (c *client) askTheImpossible() error {
	asker := c.anyone()
	q := []request{
		{apiKey: asker.Key, path: "orders", body: `{"lines": [{"sku": "unicorn", "quantity": 1}]}`, refusals: []string{"unknown_product"}},
		{apiKey: asker.Key, path: "desk/sell", body: c.record.line(potion, plenty), refusals: []string{"over_holding"}},
		{path: "admin/customers/" + asker.ID + "/withdrawals", body: `{"amount": ` + cents(2*plenty) + `}`, refusals: []string{"insufficient_funds"}},
	}[c.choices.IntN(3)]
	q.key = uuid.NewString()
	a, err := c.send(q)
	if c.tally.add(refused); err == nil && a.Code == "" {
		return fmt.Errorf("%s %s was not refused: %s", q.path, q.body, a.text)
	}
	return err
}
