package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"example.com/till/internal/shoptest"
)

// stockUp lists two products and gives a customer 1,000, and returns a client that acts as that customer.
func stockUp(admin shoptest.Client) shoptest.Client {
	admin.Put("admin/products/potion", `{"name": "Potion", "price": 1, "track_stock": false}`).Is(201)
	admin.Put("admin/products/parcel", `{"name": "Parcel", "price": 1, "track_stock": false, "fulfilment": "manual"}`).Is(201)
	admin.Put("admin/customers/ada", `{"name": "Ada"}`).Is(201)
	admin.Post("admin/customers/ada/deposits", `{"amount": 1000}`).Is(201)
	return admin.As("ada")
}

func TestServeStopsCleanlyAndKeepsItsData(t *testing.T) {
	dir := dataDir(t)
	server, url := serve(t, "TILL_DATA="+dir)
	key := server.says(&server.stdout, `Admin key.*: (\S{24,})\n`)
	for _, page := range []string{"/console", "/docs"} {
		shoptest.Dial(t, server.says(&server.stdout, ` (http://\S+)`+page+`\n`)).Get(page).Is(200)
	}
	ada := stockUp(shoptest.Dial(t, url).WithKey(key))
	ada.With("X-Request-Id", "first-order").Buy("potion", "1").Is(201, `{"status": "completed"}`)
	server.says(&server.stderr, `path=/api/v1/orders status=201 .*request_id=first-order`)

	for i, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT} {
		waiting, id := make(chan shoptest.Reply, 1), fmt.Sprint("00000000-0000-4000-8000-00000000000", i)
		go func() {
			waiting <- ada.Once(id).With("Prefer", "wait=60").Post("orders", shoptest.Order("parcel", "1"))
		}()
		ada.Until("orders/"+id, `{"status": "shipping"}`)
		server.signal(signal).exits(0)
		(<-waiting).Is(202, `{"status": "shipping"}`)
		if _, err := os.Stat(pidFile(dir)); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("Postgres was not shut down after %v: %v", signal, err)
		}
		if strings.Contains(server.stderr.String(), key) || strings.Contains(server.stderr.String(), "level=ERROR") {
			t.Errorf("the log has the admin key or an error:\n%s", &server.stderr)
		}

		server, url = serve(t, "TILL_DATA="+dir)
		if strings.Contains(server.stdout.String(), "key") {
			t.Errorf("a later start shows a key:\n%s", &server.stdout)
		}
		ada = shoptest.Dial(t, url).WithKey(key).As("ada")
		ada.Get("me/wallet").Is(200, fmt.Sprintf(`{"balance": "%d.00"}`, 998-i))
	}
	server.signal(syscall.SIGTERM).exits(0)
}

func TestRetryAfterAKillGetsAnAnswerAndOneCharge(t *testing.T) {
	const clients, ordersEach, killAt = 20, 10, 5
	settings := []string{"TILL_DATA=" + dataDir(t), "TILL_ADMIN_KEY=" + shoptest.AdminKey}
	server, url := serve(t, settings...)
	ada := stockUp(shoptest.Dial(t, url).WithKey(shoptest.AdminKey))
	buy := func(client, order int) shoptest.Reply {
		return ada.Once(fmt.Sprint(client, "-", order)).Buy("potion", "1")
	}

	kill := sync.OnceFunc(func() { _ = server.Process.Kill() })
	var before [clients][ordersEach]shoptest.Reply
	shoptest.Race(clients, func(client int) (none shoptest.Reply) {
		for order := range ordersEach {
			if order == killAt {
				kill()
			}
			before[client][order] = buy(client, order)
		}
		return none
	})
	server.exits(-1)

	server, url = serve(t, settings...)
	ada = shoptest.Dial(t, url).WithKey(shoptest.AdminKey).As("ada")
	for i, retry := range shoptest.Race(clients*ordersEach, func(i int) shoptest.Reply { return buy(i/ordersEach, i%ordersEach) }) {
		if first := before[i/ordersEach][i%ordersEach]; first.Status != 0 {
			retry.Is(200, first.Is(201, `{"status": "completed"}`).Body)
		} else if retry.Check(200, `{"status": "completed"}`) != nil {
			retry.Is(201, `{"status": "completed"}`)
		}
	}
	ada.Get("me/wallet").Is(200, `{"balance": "800.00"}`)
	ada.Until("me/holdings", `{"items": [{"quantity": "200"}]}`)
	server.signal(syscall.SIGTERM).exits(0)
}

func TestMigrateAttachesToARunningServerWhateverPGVariablesSay(t *testing.T) {
	dir := dataDir(t)
	settings := []string{
		"TILL_DATA=" + dir, "PGSERVICE=other", "PGSERVICEFILE=" + t.TempDir() + "/none", "PGREQUIREAUTH=scram-sha-256",
		"PGTZ=Nowhere/Land", "PGCONNECT_TIMEOUT=soon", "PGSSLCERTMODE=require", "PGMINPROTOCOLVERSION=9",
	}
	server, url := serve(t, settings...)
	before, err := os.ReadFile(pidFile(dir))
	if err != nil {
		t.Fatal(err)
	}
	migrate := start(t, settings, "migrate").exits(0)
	migrate.says(&migrate.stdout, "up to date")
	if after, err := os.ReadFile(pidFile(dir)); err != nil || string(after) != string(before) {
		t.Errorf("Postgres was stopped or restarted: %v\n%s", err, after)
	}
	shoptest.Dial(t, url).Get("/health").Is(200)

	refused := start(t, settings, "serve", "--listen", "127.0.0.1:0", "--currency", "GEMS").exits(1)
	refused.says(&refused.stderr, "keeps its books in CREDIT")
	server.signal(syscall.SIGTERM).exits(0)
}

func TestWrongUsageExitsWith2AndTouchesNothing(t *testing.T) {
	dir := dataDir(t)
	database := "postgres:///shop?host=" + t.TempDir()
	for _, c := range []struct{ line, variable, blames string }{
		{"", "", "expected one of"},
		{"dance", "", "dance"},
		{"serve --colour", "", "colour"},
		{"serve --listen nowhere", "", "listen"},
		{"serve --listen 127.0.0.1:99999", "", "listen"},
		{"serve --admin-key short", "", "admin-key"},
		{"serve", "TILL_ADMIN_KEY=" + shoptest.AdminKey + "\n", "admin-key"},
		{"serve --order-limit 0.001", "", "order-limit"},
		{"serve", "TILL_ORDER_LIMIT=-1", "order-limit"},
		{"serve", "TILL_TIMEOUT_SHIPPING=soon", "timeout-shipping"},
		{"serve --timeout-submitted 0s", "", "timeout"},
		{"serve --currency=", "", "currency"},
		{"serve --log-format xml", "", "log-format"},
		{"serve --database-url postgres://ada:hunter2@/shop?port=x", "", "database-url"},
		{"migrate", "TILL_WALLET_DATABASE_URL=nonsense", "wallet-database-url"},
		{"migrate --orders-database-url " + database, "TILL_WALLET_DATABASE_URL=" + database, "each service needs its own"},
	} {
		p := start(t, []string{"TILL_DATA=" + dir, "TILL_LISTEN=127.0.0.1:0", c.variable}, strings.Fields(c.line)...).exits(2)
		if said := p.stderr.String(); !strings.Contains(said, c.blames) || strings.Contains(said, "hunter2") || p.stdout.String() != "" {
			t.Errorf("%s till %s: want %q and no password, on stderr alone, but got\n%s%s", c.variable, c.line, c.blames, &p.stdout, said)
		}
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("the data directory has %v: %v", entries, err)
	}
}

func TestBusyPortExitsWith1AndSaysWhatToDo(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	p := start(t, nil, "serve", "--data", dataDir(t), "--listen", taken.Addr().String()).exits(1)
	p.says(&p.stderr, "choose another address with --listen")
}

func TestVersionAndHelpExitWith0(t *testing.T) {
	for line, want := range map[string]string{"version": `^till \S+\n$`, "--help": "migrate", "serve --help": "TILL_DATABASE_URL"} {
		p := start(t, nil, strings.Fields(line)...).exits(0)
		p.says(&p.stdout, want)
	}
}
