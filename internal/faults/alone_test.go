package faults

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

func TestADatabaseRestoredAloneRefusesCommandsAndNamesTheCause(t *testing.T) {
	t.Parallel()
	for _, service := range []string{"wallet", "orders"} {
		for _, server := range []string{"stopped", "running"} {
			t.Run(service+" with the server "+server, func(t *testing.T) {
				t.Parallel()
				site, dir := tilltest.NewSite(t), t.TempDir()
				r := site.Serve()
				sku, ada := r.Product("1", "10"), r.Customer("10")
				ada.Buy(sku, "1").Is(201, completed)
				site.Till("backup", dir).Exits(0)
				ada.Buy(sku, "1").Is(201, completed)

				if server == "stopped" {
					r.Stop()
				}
				restoreAlone(t, site, dir, service)
				head := r.SQL(service, `SELECT max(position) FROM events`)[0]
				if server == "stopped" {
					r = site.Serve()
				}
				refusesCommands(t, r, map[string]func() shoptest.Reply{
					"wallet": func() shoptest.Reply { return r.Admin.Post("admin/customers/"+ada.ID+"/deposits", `{"amount": 1}`) },
					"orders": func() shoptest.Reply { return ada.On(r.Shop).Post("orders", shoptest.Order(sku, "1")) },
				}[service])
				if now := r.SQL(service, `SELECT max(position) FROM events`)[0]; now != head {
					t.Errorf("the restored log has grown from %s to %s events", head, now)
				}
				site.Till("verify").Exits(1).Says(`of the ` + service + ` log is missing`)
			})
		}
	}
}

// restoreAlone does what an operator might, with Postgres's own tools.
func restoreAlone(t *testing.T, site *tilltest.Site, dir, service string) {
	t.Helper()
	site.Exec("postgres", `CREATE DATABASE older`)
	restore := exec.Command(site.Tool("pg_restore"), "--dbname", site.DatabaseURL("older"), filepath.Join(dir, service+".dump"))
	if output, err := restore.CombinedOutput(); err != nil {
		t.Fatalf("pg_restore: %v\n%s", err, output)
	}
	site.Exec("postgres", `DROP DATABASE till_`+service+` WITH (FORCE)`, `ALTER DATABASE older RENAME TO till_`+service)
}

func refusesCommands(t *testing.T, r *tilltest.Replica, command func() shoptest.Reply) {
	t.Helper()
	shoptest.Eventually(t, func() error { // at first it may only have lost its connection
		return command().Is(503).Check(503, `{"code": "log_restored"}`)
	})
	if health := r.Public.Get("/health/ready").Is(503); !strings.Contains(health.Body, "restored alone from an older backup") {
		t.Errorf("the cause is not named: %v", health)
	}
}
