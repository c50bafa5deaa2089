package app_test

import (
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/app"
	"example.com/till/internal/pgtest"
	"example.com/till/internal/shoptest"
)

func TestMain(m *testing.M) { os.Exit(shoptest.Main(m)) }

var quiet = slog.New(slog.DiscardHandler)

func TestCurrencyIsFixedByTheFirstStartAndNotByMigrating(t *testing.T) {
	shop := shoptest.Start(t, func(c *app.Config) {
		if err := app.Migrate(t.Context(), c.Databases, quiet); err != nil {
			t.Fatal(err)
		}
		c.Currency = "GEMS"
	})
	shop.Customer("1").Get("me/wallet").Is(200, `{"currency": "GEMS"}`)
	changed := shop.Config
	changed.Currency = "COINS"
	if _, err := app.Open(t.Context(), changed, quiet); err == nil || !strings.Contains(err.Error(), "GEMS") {
		t.Errorf("got %v, want a refusal that names the stored currency", err)
	}
	shop.Replica().Public.Get("/info").Is(200, `{"currency": "GEMS"}`)
}

func TestAdminKeyInTheSettingsReplacesTheMadeOne(t *testing.T) {
	shop := shoptest.Start(t, func(c *app.Config) { c.AdminKey = "" })
	shop.Admin.Get("admin/orders").Refused(401, "unauthorized")
	made, err := shop.App.Identity.MakeAdminKey(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	shop.Public.WithKey(made).Get("admin/orders").Is(200)

	replica := shop.Replica(func(c *app.Config) { c.AdminKey = shoptest.AdminKey })
	replica.Admin.Get("admin/orders").Is(200)
	replica.Public.WithKey(made).Get("admin/orders").Refused(401, "unauthorized")
	shop.Public.WithKey(made).Get("admin/orders").Refused(401, "unauthorized") // also where the setting is absent
}

func TestOrderThatOneReplicaLeftIsFinishedByAnother(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada, other := shop.Product("1", "1"), shop.Customer("1"), shop.Replica()
	release := shop.Hold("orders-to-inventory")
	id := ada.Place(sku, "1")
	shop.Stop()
	release()
	ada.On(other).Waiting().Get("orders/"+id).Is(200, `{"status": "completed"}`)
}

func TestProcessesThatStartAtOnceCreateTheMissingDatabases(t *testing.T) {
	server := pgtest.Start(t).URL()
	databases, errs := app.Databases{DatabaseURL: server, WalletDatabaseURL: pgtest.Database(t)}, make(chan error, 2)
	for range cap(errs) {
		go func() { errs <- app.Migrate(t.Context(), databases, quiet) }()
	}
	for range cap(errs) {
		if err := <-errs; err != nil {
			t.Error(err)
		}
	}
	conn, err := pgx.Connect(t.Context(), server)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), `SELECT datname FROM pg_database WHERE datname LIKE 'till%' ORDER BY 1`)
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	want := []string{"till_catalog", "till_identity", "till_inventory", "till_invoicing", "till_notifications", "till_orders", "till_shipping"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}
