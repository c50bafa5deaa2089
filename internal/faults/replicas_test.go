package faults

import (
	"errors"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

func TestOthersGoOnWhileAReplicaIsFrozenAndNothingIsAppliedTwice(t *testing.T) {
	t.Parallel()
	site := tilltest.NewSite(t)
	replicas := site.ServeAtOnce(2)
	frozen, other := replicas[0], replicas[1]
	load := tilltest.NewLoad(t, other).On(frozen, other)

	for moment, freeze := range map[string]func(){
		"at any moment":           frozen.Freeze,
		"halfway through a write": func() { freezeInAWrite(t, load, frozen) },
	} {
		freeze()
		since := time.Now()
		load.Flows(other)
		t.Logf("frozen %s: the other went on after %v", moment, time.Since(since))
		frozen.Thaw()
		load.Flows(frozen, other)
	}
	load.Check(site, frozen)
}

// freezeInAWrite tries until it has caught the replica with the lock of the orders log.
func freezeInAWrite(t *testing.T, load *tilltest.Load, r *tilltest.Replica) {
	t.Helper()
	shoptest.Eventually(t, func() error {
		r.Freeze()
		if len(r.SQL("orders", `
			SELECT pid FROM pg_locks JOIN pg_stat_activity USING (pid)
			WHERE locktype = 'advisory' AND granted AND objid = hashtext('log')::oid
			  AND datname = current_database() AND application_name = $1 AND wait_event = 'ClientRead'`, r.Name)) > 0 {
			return nil
		}
		r.Thaw()
		load.Flows(r)
		return errors.New("the replica was never frozen in a write")
	})
}

func TestOrdersOfAKilledReplicaAreFinishedByTheOther(t *testing.T) {
	t.Parallel()
	site := tilltest.NewSite(t)
	replicas := site.ServeAtOnce(2)
	load := tilltest.NewLoad(t, replicas[1]).On(replicas...)
	replicas[0].Kill()
	load.Flows(replicas[1])
	load.Check(site, replicas[1])
}

func TestNothingAcknowledgedIsLostWhenPostgresCrashes(t *testing.T) {
	t.Parallel()
	site := tilltest.NewSite(t)
	replicas := site.ServeAtOnce(2)
	load := tilltest.NewLoad(t, replicas[0]).On(replicas...)
	for range 2 {
		site.Crash()
		replicas[0].Public.Get("/health/ready").Is(503)
		site.Restart()
		load.Flows(replicas...)
	}
	load.Check(site, replicas[0])
}

func TestAWalletCachedAsEmptySpendsADepositThatAnotherReplicaTook(t *testing.T) {
	t.Parallel()
	site := tilltest.NewSite(t)
	replicas := site.ServeAtOnce(2)
	stale, other := replicas[0], replicas[1]
	sku, ada := stale.Product("5", "10"), stale.Customer("0")
	wallet := "admin/customers/" + ada.ID
	withdraw := func() shoptest.Reply { return stale.Admin.Post(wallet+"/withdrawals", `{"amount": 5}`) }

	for _, spend := range []func(){
		func() { withdraw().Is(201, `{"balance": "0.00"}`) },
		func() { ada.Buy(sku, "1").Is(201, completed) },
	} {
		withdraw().Refused(422, "insufficient_funds") // which leaves the empty wallet in the cache
		other.Admin.Post(wallet+"/deposits", `{"amount": 5}`).Is(201)
		spend()
	}
	ada.On(other.Shop).Get("me/wallet").Is(200, `{"balance": "0.00"}`)
	site.Settle(other)
}

func TestOrdersCompleteWhileUnrelatedWritesStayOpen(t *testing.T) {
	t.Parallel()
	site := tilltest.NewSite(t)
	r := site.Serve()
	site.Exec("postgres", `BEGIN; CREATE TABLE unrelated AS SELECT 1`)
	for service := range r.Config.ByService() {
		site.Exec("till_"+service, `BEGIN ISOLATION LEVEL REPEATABLE READ; CREATE TABLE unrelated AS SELECT 1`)
	}
	tilltest.NewLoad(t, r).On(r).Check(site, r)
}
