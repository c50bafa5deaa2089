package chaos

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/google/uuid"
)

// errands are what clients do, each with its share of a hundred.
var errands = []struct {
	share int
	do    func(*client) error
}{
	{62, (*client).buy},
	{3, (*client).buyAndReadInvoice},
	{4, (*client).buyAndSell},
	{4, (*client).buyAndReturn},
	{4, (*client).buyAndCancel},
	{4, (*client).buyScarce},
	{4, (*client).buyBeyondMeans},
	{1, (*client).buyAboveLimit},
	{3, (*client).dispatchParcel},
	{2, (*client).failParcel},
	{3, (*client).raceForParcel},
	{1, (*client).forgetParcel},
	{2, (*client).deposit},
	{2, (*client).receive},
	{1, (*client).askTheImpossible},
}

// shop runs errands until closing time, or until the shop breaks its word.
func (c *client) shop(closing *atomic.Bool) error {
	var menu []func(*client) error
	for _, errand := range errands {
		menu = append(menu, slices.Repeat([]func(*client) error{errand.do}, errand.share)...)
	}
	for !closing.Load() && c.ctx.Err() == nil {
		if err := menu[c.choices.IntN(len(menu))](c); err != nil {
			return err
		}
	}
	return nil
}

func (c *client) anyone() *customer { return c.customers[c.choices.IntN(len(c.customers))] }

// newOrder may always complete or, since faults outlast deadlines, time out.
func (c *client) newOrder(units basket, mayFail ...kind) *order {
	return &order{buyer: c.anyone(), units: units, mayEnd: append(mayFail, completed, timedOut)}
}

func (c *client) usualOrder(mayFail ...kind) *order {
	return c.newOrder(basket{potion: 1 + c.choices.IntN(3), dust: c.choices.IntN(3)}, mayFail...)
}

// place uses both sorts of key: a UUID is the order's id, and any other only gives one.
func (c *client) place(o *order, wait bool) error {
	key := []string{"", "cart-"}[c.whims.IntN(2)] + uuid.NewString()
	a, err := c.send(request{apiKey: o.buyer.Key, path: "orders", body: "{" + c.record.lines(o.units) + "}", key: key, wait: wait})
	if o.id = a.ID; err != nil {
		return err
	}
	c.tally.add(placed)
	if err := c.record.add(o); err != nil {
		return err
	}
	return c.hear(o, a)
}

// look does not repeat the order's key, which would hide its loss by placing it again.
func (c *client) look(o *order, wait bool) error {
	a, err := c.send(request{apiKey: o.buyer.Key, path: "orders/" + o.id, wait: wait})
	if err != nil {
		return err
	}
	return c.hear(o, a)
}

// follow places an order, takes the steps while it is open, and waits for its outcome.
func (c *client) follow(o *order, steps ...func(*order) error) error {
	err := c.place(o, len(steps) == 0)
	for _, step := range steps {
		if err == nil && o.outcome == "" {
			err = step(o)
		}
	}
	for waits := 0; err == nil && o.outcome == ""; waits++ {
		if waits > int(patience.Seconds()) {
			return fmt.Errorf("the order %s is stuck", o.id)
		}
		err = c.look(o, true)
	}
	return err
}

func (c *client) buy() error { return c.follow(c.usualOrder()) }

func (c *client) buyScarce() error {
	return c.follow(c.newOrder(basket{potion: 1, ticket: 1}, outOfStock))
}

func (c *client) buyBeyondMeans() error {
	o := c.usualOrder(insufficientFunds)
	o.buyer = c.pauper
	return c.follow(o)
}

func (c *client) buyAboveLimit() error {
	return c.follow(&order{buyer: c.anyone(), units: basket{potion: 50_000}, mayEnd: []kind{limitExceeded, timedOut}})
}

func (c *client) buyAndCancel() error { return c.follow(c.usualOrder(cancelled), c.cancel) }

func (c *client) cancel(o *order) error {
	a, err := c.send(request{apiKey: o.buyer.Key, path: "orders/" + o.id + "/cancel", body: "{}", refusals: []string{"already_completed"}})
	if err != nil {
		return err
	}
	if a.Code != "" {
		o.mustEnd(completed)
		return nil
	}
	return c.hear(o, a)
}

// mustEnd rules out all other outcomes, since an answer has promised one of these.
func (o *order) mustEnd(outcomes ...kind) {
	o.mayEnd = slices.DeleteFunc(o.mayEnd, func(k kind) bool { return !slices.Contains(outcomes, k) })
}
