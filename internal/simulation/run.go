package simulation

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	faultySteps = 120
	maxMessages = 2000 // a run sends about a hundred, so this many have no end
)

// A run is a world, and the dice that decide what happens in it.
type run struct {
	world
	dice *rand.Rand

	// Each seed has a temper of its own, since an even mix of everything seldom goes deep.
	duplicates, delays int // percent
	habits             []func(*run)

	step         int
	flying       []flight
	launched     int // messages
	movements    int
	deposits     []string
	acknowledged []action
}

// A flight is a message that may arrive from a step on.
type flight struct{ message, due int }

// Run trades under faults, then stops them and requires every order to settle. It adds what it met to reached.
func Run(seed uint64, reached Outcomes) Result {
	r := &run{dice: rand.New(rand.NewPCG(seed, 0))}
	r.reached, r.duplicates, r.delays = reached, r.dice.IntN(30), r.dice.IntN(40)
	r.pickHabits()
	r.stockUp()
	for ; r.step < faultySteps && r.broken == ""; r.step++ {
		switch {
		case r.chance(r.duplicates) && len(r.messages) > 0:
			r.deliver(r.dice.IntN(len(r.messages)))
		case r.chance(70) && r.land():
		default:
			pick(r, r.habits)(r)
		}
	}
	r.heal()
	return r.result()
}

func (r *run) chance(percent int) bool { return r.dice.IntN(100) < percent }

func pick[T any](r *run, among []T) T { return among[r.dice.IntN(len(among))] }

// land delivers any message that is due, and reports whether there was one.
func (r *run) land() bool {
	for ; r.launched < len(r.messages); r.launched++ {
		f := flight{r.launched, r.step}
		if r.chance(r.delays) {
			f.due += r.dice.IntN(faultySteps / 2)
		}
		r.flying = append(r.flying, f)
	}
	r.dice.Shuffle(len(r.flying), func(i, j int) { r.flying[i], r.flying[j] = r.flying[j], r.flying[i] })
	i := slices.IndexFunc(r.flying, func(f flight) bool { return f.due <= r.step })
	if i >= 0 {
		r.deliver(r.flying[i].message)
		r.flying = slices.Delete(r.flying, i, i+1)
	}
	return i >= 0
}

// heal fires no deadline but those of parcels that the warehouse ignores: one would hide a lost answer.
func (r *run) heal() {
	r.drain()
	for i := range r.trails {
		switch t := &r.trails[i]; {
		case !t.awaitsWarehouse():
		case r.chance(50):
			r.perform(dispatch(t.id))
		default:
			r.perform(expire(t.id, time.Hour))
		}
	}
	r.drain()
	r.checkSettled()
}

func (r *run) drain() {
	for i := 0; i < len(r.messages) && r.broken == ""; i++ {
		if !r.messages[i].delivered {
			r.deliver(i)
		}
		r.require(i < maxMessages, "the services fall silent")
	}
}
