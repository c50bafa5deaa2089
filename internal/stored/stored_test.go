package stored_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"testing"

	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

var newFixture = flag.String("write", "", "first write a new fixture of this name, such as format-2")

const allowLoopback = "TILL_WEBHOOK_ALLOW=127.0.0.1/32"

func TestAShopInEveryStoredFormatGoesOn(t *testing.T) {
	if *newFixture != "" {
		write(t, filepath.Join("testdata", *newFixture))
	}
	fixtures, _ := filepath.Glob("testdata/*")
	if len(fixtures) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			backup, known := unpack(t, fixture)
			site := tilltest.NewSite(t, allowLoopback)
			site.Till("restore", backup).Exits(0) // which migrates
			isWhole(site, known)
			receiver := shoptest.Receive(t, shoptest.Statuses())
			redirectWebhooks(site, receiver)

			importDeposit(t, site) // again, which must leave the known balance
			shop := site.Serve()
			for _, e := range known.Exchanges {
				e.send(shop.Public).Is(200, string(e.Answer))
			}
			hook := receiver.Await(1)[0]
			hook.Is(200, fmt.Sprintf(`{"data": {"id": %q}}`, known.Open["submitted"]))
			check(t, hook.Verify(known.WebhookSecret))

			finish(shop.Admin, known)
			site.Settle(shop)
			isWhole(site, known)
		})
	}
}

func isWhole(site *tilltest.Site, known facts) {
	verify := []string{"verify"}
	for _, head := range known.Heads {
		verify = append(verify, "--head", head)
	}
	site.Till(verify...).Exits(0)
	site.Till("audit").Exits(0)
	site.Till("rebuild", "--all", "--check").Exits(0)
}

// redirectWebhooks must precede any server: the stored port may be someone else's by now.
// It also makes the delivery young, however old the fixture is.
func redirectWebhooks(site *tilltest.Site, to *shoptest.Receiver) {
	site.Exec("till_notifications", `UPDATE endpoints SET url = '`+to.URL+`'`, `UPDATE deliveries SET created_at = now(), due_at = now()`)
}

// finish ends all that the fixture left open.
func finish(admin shoptest.Client, known facts) {
	for _, relay := range known.Paused {
		admin.Post("admin/subscriptions/"+relay+"/resume", "").Is(200)
	}
	admin.Post("admin/shipments/"+known.Open["shipping"]+"/dispatch", `{"tracking_number": "late"}`).Is(200)
	for status, end := range map[string]string{"submitted": "completed", "stock_reserved": "completed", "shipping": "completed", "cancelling": "failed"} {
		admin.As(buyer).Until("orders/"+known.Open[status], fmt.Sprintf(`{"status": %q, "settled": true}`, end))
	}
	letter := admin.Get("admin/dead-letters").Is(200, `{"items": [{}]}`).Text("items.0.id")
	admin.Post("admin/dead-letters/"+letter+"/retry", "").Is(200, `{"status": "delivered"}`)
	admin.As(buyer).Get("orders/" + known.Uninvoiced + "/invoice").Is(200)
}

func TestADatabaseNewerThanTheBinaryIsRefusedInEverySetOfMigrations(t *testing.T) {
	site := tilltest.NewSite(t)
	shop := site.Serve()
	shop.Stop()
	for service := range shop.Config.ByService() {
		sets := shop.SQL(service, `SELECT tablename FROM pg_tables WHERE tablename LIKE 'migrations%'`)
		if len(sets) == 0 {
			t.Errorf("%s has no table of migrations", service)
		}
		for _, set := range sets {
			shop.SQL(service, `INSERT INTO `+set+` (version_id, is_applied) VALUES (999, true)`)
			site.Till("serve", "--listen", "127.0.0.1:0").Exits(1).Says(`at version 999, but this release knows only \d+: upgrade it`)
			shop.SQL(service, `DELETE FROM `+set+` WHERE version_id = 999`)
		}
	}
}
