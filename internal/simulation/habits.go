package simulation

import (
	"strconv"
	"time"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/value"
)

const maxOrders = 8

// pickHabits chooses how often the seed's customers, operators and warehouse do each thing, if at all.
func (r *run) pickHabits() {
	r.habits = []func(*run){(*run).buy, (*run).buy, (*run).buy}
	for _, habit := range []func(*run){
		(*run).buy, (*run).fund, (*run).defund, (*run).adjust, (*run).wait, (*run).repeat,
		(*run).giveBack, (*run).giveBack, (*run).part,
		toOrder(cancel, (*trail).open), toOrder(force, (*trail).open),
		toOrder(dispatch, (*trail).awaitsWarehouse), toOrder(failShipment, (*trail).awaitsWarehouse),
		toOrder(acknowledge, func(t *trail) bool { return t.incident }),
	} {
		for range r.dice.IntN(3) {
			r.habits = append(r.habits, habit)
		}
	}
}

// stockUp leaves stock scarce and wallets thin.
func (r *run) stockUp() {
	for p := range catalog {
		if catalog[p].TrackStock {
			r.ask(receive(r.newID(), catalog[p].SKU, r.some(p, 8)))
		}
	}
	for _, customer := range customers {
		r.credit(customer)
	}
}

func (r *run) ask(a action) {
	if r.perform(a).err == nil {
		r.acknowledged = append(r.acknowledged, a)
	}
}

// repeat is a caller who has missed the answer.
func (r *run) repeat() {
	a := pick(r, r.acknowledged)
	a.verb = "again, " + a.verb
	r.require(len(r.perform(a).facts) == 0, "a command that is repeated changes nothing")
	r.reached[repeated]++
}

func (r *run) newID() string {
	r.movements++
	return "m" + strconv.Itoa(r.movements)
}

// some returns one to most steps of a product.
func (r *run) some(p, most int) value.Quantity {
	return catalog[p].Step * value.Quantity(1+r.dice.IntN(most))
}

func (t *trail) open() bool { return !t.ended }

// anyOrder is nil or an order that suits, except now and then: a command that makes no sense must do no harm.
func (r *run) anyOrder(suits func(*trail) bool) *trail {
	first, careless := r.dice.IntN(maxOrders), r.chance(10)
	for i := range r.trails {
		if t := &r.trails[(first+i)%len(r.trails)]; careless || suits(t) {
			return t
		}
	}
	return nil
}

func toOrder(command func(id string) action, suits func(*trail) bool) func(*run) {
	return func(r *run) {
		if t := r.anyOrder(suits); t != nil {
			r.ask(command(t.id))
		}
	}
}

func (r *run) buy() {
	if len(r.trails) == maxOrders {
		return
	}
	lines := make([]events.Wanted, 1+r.dice.IntN(2))
	for i := range lines {
		p := r.dice.IntN(len(catalog))
		lines[i] = events.Wanted{SKU: catalog[p].SKU, Quantity: r.some(p, 3)}
	}
	r.ask(place("o"+strconv.Itoa(len(r.trails)+1), pick(r, customers[:]), lines...))
}

func (r *run) wait() {
	if t := r.anyOrder((*trail).open); t != nil {
		r.perform(expire(t.id, time.Duration(r.dice.IntN(120))*time.Second))
	}
}

func (r *run) fund() { r.credit(pick(r, customers[:])) }

func (r *run) credit(customer string) {
	id := r.newID()
	r.deposits = append(r.deposits, id)
	r.ask(deposit(id, customer, value.Amount(1+r.dice.IntN(40_00))))
}

func (r *run) defund() {
	if r.chance(30) {
		r.ask(reverse(pick(r, r.deposits)))
	} else {
		r.ask(withdraw(r.newID(), pick(r, customers[:]), value.Amount(1+r.dice.IntN(5_00))))
	}
}

func (r *run) adjust() {
	if p := r.dice.IntN(len(catalog)); catalog[p].TrackStock {
		r.ask(pick(r, []func(id, sku string, quantity value.Quantity) action{receive, writeOff})(r.newID(), catalog[p].SKU, r.some(p, 2)))
	}
}

// earnedLine returns an order, most likely a paid and completed one, and one of its products.
func (r *run) earnedLine() (t *trail, p int) {
	t, p = r.anyOrder(func(t *trail) bool { return t.captured }), r.dice.IntN(len(catalog))
	for t != nil && t.bought[p] == 0 {
		p = (p + 1) % len(catalog)
	}
	return t, p
}

func (r *run) giveBack() {
	if t, p := r.earnedLine(); t != nil {
		asked := payment.Request{ID: r.newID(), Order: t.id, Restock: r.chance(50)}
		if r.chance(80) {
			asked.Lines = []events.Wanted{{SKU: catalog[p].SKU, Quantity: catalog[p].Step}}
		}
		r.ask(giveBack(asked))
	}
}

// part has a customer sell or use up units, which a return may want too.
func (r *run) part() {
	if t, p := r.earnedLine(); t != nil {
		how := pick(r, []func(id, customer, sku string, quantity value.Quantity) action{sell, sell, consume})
		r.ask(how(r.newID(), customers[t.customer], catalog[p].SKU, r.some(p, 2)))
	}
}
