package faults

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/till/internal/tilltest"
)

func TestABackupUnderLoadIsRestoredIntoANewServerWhereOpenOrdersFinish(t *testing.T) {
	t.Parallel()
	site, dir := tilltest.NewSite(t), filepath.Join(t.TempDir(), "backups", "a day's")
	site.Exec("postgres", `CREATE ROLE keeper LOGIN CREATEDB`)
	site.Settings = append(site.Settings, asRole(site, "keeper"))
	replicas := site.ServeAtOnce(2)
	release := replicas[0].Hold("orders-to-invoicing") // so that there is a backlog for certain
	load := tilltest.NewLoad(t, replicas[0]).On(replicas...)
	before := load.Acknowledged()
	site.Till("backup", dir).Exits(0).Says(`Saved \d+ databases`)
	release()
	load.Flows(replicas...)
	load.Check(site, replicas[0])

	next := tilltest.NewSite(t)
	next.Exec("postgres", `CREATE ROLE heir LOGIN CREATEDB`)
	next.Settings = append(next.Settings, asRole(next, "heir"))
	next.Till("restore", dir).Exits(0).Says(`Restored and verified`)
	t.Log("open orders in the backup:", next.Till("audit").Exits(0).Says(`(\d+) orders still on their way`))
	r := next.Serve()
	r.Admin.Post("admin/subscriptions/orders-to-invoicing/resume", "").Is(200)
	load.Settled(next, r, before) // with the customer's key, which is in identity's tables
	load.Customer.On(r.Shop).Buy(load.SKU, "1").Is(201, completed)
}

func asRole(site *tilltest.Site, role string) string {
	return "TILL_DATABASE_URL=" + strings.Replace(site.URL(), "//postgres@", "//"+role+"@", 1)
}

const waitsForALock = `SELECT pid FROM pg_stat_activity WHERE application_name = 'backup' AND datname = current_database() AND wait_event_type = 'Lock'`

func startBackup(t *testing.T, site *tilltest.Site, dir string) *tilltest.Process {
	t.Helper()
	return tilltest.Start(t, slices.Concat(site.Settings, []string{"PGAPPNAME=backup"}), "backup", dir)
}

// frozenBackup returns a backup that was frozen when it held all logs but the last.
func frozenBackup(t *testing.T, site *tilltest.Site, r *tilltest.Replica, dir string) *tilltest.Process {
	t.Helper()
	release := site.Exec("till_wallet", `BEGIN; SELECT take_lock('log')`)
	defer release()
	backup := startBackup(t, site, dir)
	untilRow(t, r, "wallet", waitsForALock)
	backup.Freeze()
	return backup
}

func TestABackupTakesNoSnapshotBeforeItHoldsEveryLog(t *testing.T) {
	t.Parallel()
	site, dir := tilltest.NewSite(t), t.TempDir()
	r := site.Serve()
	backup := frozenBackup(t, site, r, dir)
	ada := r.Customer("0") // which needs no log
	backup.Thaw()
	backup.Exits(0)

	next := tilltest.NewSite(t)
	next.Till("restore", dir).Exits(0)
	ada.On(next.Serve().Shop).Get("me/wallet").Is(200)
}

func TestABackupThatLostItsHoldTakesTheInstantAgain(t *testing.T) {
	t.Parallel()
	site, dir := tilltest.NewSite(t), t.TempDir()
	r := site.Serve()
	load := tilltest.NewLoad(t, r)
	backup := frozenBackup(t, site, r, dir)
	id := load.Customer.Place(load.SKU, "1") // whose writer has to end the backup's hold
	backup.Thaw()
	backup.Exits(0).Says("taking the instant again")

	next := tilltest.NewSite(t)
	next.Till("restore", dir).Exits(0)
	load.Settled(next, next.Serve(), []string{id})
}

func TestARebuildDuringABackupHarmsNeither(t *testing.T) {
	t.Parallel()
	site, dir := tilltest.NewSite(t), t.TempDir()
	r := site.Serve()
	load := tilltest.NewLoad(t, r).On(r)

	// One rebuild is ready to swap when the backup begins, and free to before its dump does.
	endQuery := site.Exec("till_orders", `BEGIN; LOCK order_status IN ACCESS SHARE MODE`)
	rebuild := site.Till("rebuild", "order_status", "--log-level", "info")
	rebuild.Says("waiting for other queries")
	release := site.Exec("till_wallet", `BEGIN; LOCK events`)
	backup := startBackup(t, site, dir)
	untilRow(t, r, "wallet", waitsForALock)
	endQuery()
	untilRow(t, r, "orders", `SELECT pid FROM pg_locks WHERE relation = 'order_status'::regclass AND mode = 'AccessExclusiveLock' AND NOT granted`)
	release()
	backup.Exits(0)
	rebuild.Exits(0)
	load.Check(site, r)

	next := tilltest.NewSite(t)
	next.Till("restore", dir).Exits(0)
	restored := next.Serve()
	if left := restored.SQL("orders", `SELECT name FROM rebuilds UNION SELECT nspname FROM pg_namespace WHERE nspname LIKE 'rebuild%'`); len(left) > 0 {
		t.Errorf("the rebuild has left %v in the backup", left)
	}
	next.Till("rebuild", "--all", "--check").Exits(0)
	load.Settled(next, restored, nil)
}

func TestABackupThatIsKilledIsNotTakenForAWholeOne(t *testing.T) {
	t.Parallel()
	site, dir := tilltest.NewSite(t), t.TempDir()
	r := site.Serve()
	release := site.Exec("till_wallet", `BEGIN; LOCK events`)
	backup := startBackup(t, site, dir)
	untilRow(t, r, "wallet", waitsForALock)
	backup.Kill()
	release()

	site.Till("restore", dir).Exits(1).Says("never finished")
	r.Customer("1").Buy(r.Product("1", "1"), "1").Is(201, completed)
}
