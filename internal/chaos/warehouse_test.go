package chaos

import (
	"fmt"
	"slices"
)

func (c *client) parcelOrder(mayFail ...kind) *order {
	return c.newOrder(basket{parcel: 1, potion: c.choices.IntN(2)}, mayFail...)
}

func (c *client) dispatchParcel() error { return c.follow(c.parcelOrder(), c.dispatch) }

func (c *client) failParcel() error {
	o := c.parcelOrder(shipmentFailed)
	o.mustEnd(shipmentFailed, timedOut)
	return c.follow(o, func(o *order) error {
		taken, err := c.tellWarehouse(o, "fail", `{"reason": "broken"}`)
		if taken {
			o.mustEnd(shipmentFailed)
		}
		return err
	})
}

// raceForParcel cancels an order at the warehouse, which dispatches it before it can have heard.
func (c *client) raceForParcel() error {
	return c.follow(c.parcelOrder(cancelled), c.untilShipping, c.cancel, c.dispatch)
}

// forgetParcel leaves an order to its deadline. Its outcome is heard only at the end.
func (c *client) forgetParcel() error {
	o := c.parcelOrder()
	o.mustEnd(timedOut)
	return c.place(o, false)
}

func (c *client) untilShipping(o *order) error {
	for range maxTries {
		a, err := c.send(request{apiKey: o.buyer.Key, path: "orders/" + o.id})
		if err != nil || a.Status != "submitted" && a.Status != "stock_reserved" {
			return err
		}
		if err := pause(c.ctx, retryPause); err != nil {
			return err
		}
	}
	return fmt.Errorf("the order %s is stuck before shipping", o.id)
}

// dispatch holds the shop to its word: the order completes if the parcel was let go, and only then.
func (c *client) dispatch(o *order) error {
	taken, err := c.tellWarehouse(o, "dispatch", fmt.Sprintf(`{"tracking_number": %q}`, o.id))
	if taken {
		c.tally.add(dispatched)
		o.mustEnd(completed)
	} else {
		o.mustEnd(cancelled, timedOut)
	}
	if err == nil && o.outcome != "" && !slices.Contains(o.mayEnd, o.outcome) {
		return fmt.Errorf("the order %s is %s, though it was not dispatched", o.id, o.outcome)
	}
	return err
}

// tellWarehouse reports whether shipping took the decision. It waits for the shipment to be
// requested, which never happens if the order fails first.
func (c *client) tellWarehouse(o *order, decision, body string) (taken bool, _ error) {
	for range maxTries {
		a, err := c.send(request{path: "admin/shipments/" + o.id + "/" + decision, body: body, refusals: []string{"already_decided", "not_found"}})
		if err != nil || a.Code != "not_found" {
			return err == nil && a.Code == "", err
		}
		if err := pause(c.ctx, retryPause); err != nil {
			return false, err
		}
		if err := c.look(o, false); err != nil || o.outcome != "" {
			return false, err
		}
	}
	return false, fmt.Errorf("the order %s never reached the warehouse", o.id)
}
