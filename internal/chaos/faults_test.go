package chaos

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/till/internal/shoptest"
)

// deck is the mix of faults, in the order in which those of one round strike.
var deck = []kind{lockedFreeze, cut, cut, cut, cut, cut, cut, freeze, freeze, freeze, freeze, freeze, kill, kill, kill, crash}

// busy are the services whose logs every order writes to.
var busy = []string{"orders", "inventory", "wallet", "shipping", "invoicing"}

type fault struct {
	kind    kind
	replica int
	service string
	lasts   time.Duration // at least, if it needs healing
}

// clashes reports whether two faults cannot overlap. A lock is taken only by a healthy replica.
func (f fault) clashes(other fault) bool {
	stops := func(f fault) bool { return f.kind == freeze || f.kind == kill }
	return f.kind == lockedFreeze || other.kind == lockedFreeze || f.replica == other.replica && stops(f) == stops(other)
}

// schedule deals whole decks, into rounds of faults that overlap.
func schedule(random *rand.Rand, least int) (rounds [][]fault) {
	for dealt := 0; dealt < least; dealt += len(deck) {
		for _, card := range random.Perm(len(deck)) {
			f := fault{deck[card], random.IntN(2), busy[random.IntN(len(busy))], time.Duration(20+random.IntN(400)) * time.Millisecond}
			if len(rounds) == 0 || slices.ContainsFunc(rounds[len(rounds)-1], f.clashes) {
				rounds = append(rounds, nil)
			}
			rounds[len(rounds)-1] = append(rounds[len(rounds)-1], f)
		}
	}
	for _, round := range rounds {
		slices.SortStableFunc(round, func(a, b fault) int { return slices.Index(deck, a.kind) - slices.Index(deck, b.kind) })
	}
	return rounds
}

// play heals in reverse, since a replica needs Postgres to start. So it may start beside a frozen one.
func (r *run) play(round []fault) {
	r.mustBeRunning()
	start := time.Now()
	for _, f := range round {
		if heal := r.strike(f); heal != nil {
			defer func() {
				time.Sleep(f.lasts - time.Since(start))
				heal()
			}()
		}
		r.tally.add(f.kind)
	}
	r.t.Logf("%s after %d orders: %v", start.Format("15:04:05.000"), r.tally.of(placed), round)
}

func (f fault) String() string {
	switch f.kind {
	case crash:
		return fmt.Sprintf("(%s)", f.kind)
	case lockedFreeze:
		return fmt.Sprintf("(%s: %d, %s)", f.kind, f.replica, f.service)
	default:
		return fmt.Sprintf("(%s: %d)", f.kind, f.replica)
	}
}

func (r *run) strike(f fault) (heal func()) {
	victim := r.replicas[f.replica]
	switch f.kind {
	case kill:
		r.addresses[f.replica].Store(nil)
		victim.Kill()
		return func() { r.enlist(f.replica, r.site.Serve()) }
	case crash:
		r.site.Crash()
		return r.site.Restart
	case freeze:
		victim.Freeze()
		return victim.Thaw
	case lockedFreeze:
		shoptest.Eventually(r.t, func() error { return r.freezeWithLock(f) })
	default:
		shoptest.Eventually(r.t, func() error { return r.cutAtWork(f) })
	}
	return nil
}

// cutAtWork ends a replica's connections that are in a transaction, and all that it has to one database.
func (r *run) cutAtWork(f fault) error {
	victim := r.replicas[f.replica]
	atWork := victim.SQL(f.service, `
		WITH chosen AS MATERIALIZED (
			SELECT pid, xact_start FROM pg_stat_activity
			WHERE application_name = $1 AND (xact_start IS NOT NULL OR datname = current_database()))
		SELECT pg_terminate_backend(pid) AND xact_start IS NOT NULL FROM chosen`, victim.Name)
	if !slices.Contains(atWork, "t") {
		return errors.New("no connection was cut in a transaction")
	}
	return nil
}

// freezeWithLock catches a replica in a write, and thaws it once the other has ended its backend.
func (r *run) freezeWithLock(f fault) error {
	const holder = `
		SELECT pid FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND granted AND objid = hashtext('log')::oid
		  AND datname = current_database() AND application_name = $1`
	victim := r.replicas[f.replica]
	victim.Freeze()
	defer victim.Thaw()
	held := victim.SQL(f.service, holder, victim.Name)
	if len(held) == 0 {
		return errors.New("the replica was never frozen with a lock")
	}
	for start := time.Now(); len(victim.SQL(f.service, holder, victim.Name)) > 0; time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > patience {
			r.t.Fatalf("a frozen replica still holds the log of %s after %v", f.service, patience)
		}
	}
	if len(victim.SQL(f.service, `SELECT pid FROM pg_stat_activity WHERE pid = $1`, held[0])) > 0 {
		return errors.New("the frozen replica's commit was always on its way already")
	}
	return nil
}
