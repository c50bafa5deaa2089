package eventstore_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

// A post is an outlet that keeps the positions of the deposits that it has confirmed.
type post struct {
	t       *testing.T
	down    atomic.Bool
	refused atomic.Int64
	mu      sync.Mutex
	taken   []int64
}

func (p *post) forwarder(bank *eventstore.Store) *eventstore.Forwarder {
	forwarder, err := eventstore.NewForwarder(p.t.Context(), bank, eventstore.Outlet{Name: "post", Events: events(Deposited{}), Send: p.send})
	check(p.t, err)
	background(p.t, forwarder.Run)
	return forwarder
}

func (p *post) send(_ context.Context, records []*eventstore.Record) error {
	if p.down.Load() {
		p.refused.Add(1)
		return errors.New("closed today")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range records {
		p.taken = append(p.taken, r.Position)
	}
	return nil
}

func (p *post) drained(forwarder *eventstore.Forwarder) []int64 {
	p.t.Helper()
	eventually(p.t, "the forwarder has no lag", func() bool { return statusOf(p.t, forwarder).Lag == 0 })
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.taken)
}

func statusOf(t *testing.T, s eventstore.Subscription) eventstore.Status {
	t.Helper()
	status, err := s.Status(t.Context())
	check(t, err)
	return status
}

func TestAForwarderInSeveralProcessesSendsEachEventOnceAndInOrder(t *testing.T) {
	t.Parallel()
	url, post := pgtest.Database(t), &post{t: t}
	banks := []*eventstore.Store{open(t, url), open(t, url)}
	forwarder := post.forwarder(banks[0])
	post.forwarder(banks[1])
	var want []int64
	for i := range 60 {
		do(t, banks[i%2], deposit("ada", i), appendTo(accounts, "ada", Withdrawn{}))
		want = append(want, int64(2*i+1))
	}
	equal(t, post.drained(forwarder), want)
}

func TestAForwarderIsWokenByAnotherProcess(t *testing.T) {
	t.Parallel()
	url, post := pgtest.Database(t), &post{t: t}
	writer, forwarder := open(t, url), post.forwarder(open(t, url, pollEvery(never)))
	eventually(t, "something is forwarded without a poll", func() bool {
		do(t, writer, deposit("ada", 1)) // again and again, since the first may come before the other listens
		return statusOf(t, forwarder).Position > 0
	})
}

func TestAForwarderMovesOnlyPastWhatIsConfirmed(t *testing.T) {
	t.Parallel()
	bank, post := open(t, pgtest.Database(t)), &post{t: t}
	post.down.Store(true)
	forwarder := post.forwarder(bank)
	do(t, bank, deposit("ada", 1), deposit("ada", 2))
	eventually(t, "it has tried twice", func() bool { return post.refused.Load() > 1 })
	equal(t, statusOf(t, forwarder).Lag, 2)

	post.down.Store(false)
	equal(t, post.drained(forwarder), []int64{1, 2})
}

func TestAPausedForwarderSendsNothingUntilItIsResumed(t *testing.T) {
	t.Parallel()
	bank, held, free := open(t, pgtest.Database(t)), &post{t: t}, &post{t: t}
	forwarder := held.forwarder(bank)
	check(t, forwarder.SetPaused(t.Context(), true))
	do(t, bank, deposit("ada", 1))
	other, err := eventstore.NewForwarder(t.Context(), bank, eventstore.Outlet{Name: "other", Events: events(Deposited{}), Send: free.send})
	check(t, err)
	background(t, other.Run)
	equal(t, free.drained(other), []int64{1})
	equal(t, statusOf(t, forwarder).Lag, 1)

	check(t, forwarder.SetPaused(t.Context(), false))
	equal(t, held.drained(forwarder), []int64{1})
}
