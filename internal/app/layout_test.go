package app_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/app"
	"example.com/till/internal/pgtest"
	"example.com/till/internal/shoptest"
)

func running(services ...string) shoptest.Option {
	return func(c *app.Config) { c.Services = services }
}

// work runs services without a gateway until the test ends. It does not wait for them to open.
func work(t *testing.T, config app.Config) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		services, err := app.Open(ctx, config, quiet)
		if err == nil {
			err = errors.Join(services.Work(ctx), services.Close())
		}
		ended <- err
	}()
	t.Cleanup(func() {
		if cancel(); t.Failed() {
			t.Logf("%v: %v", config.Services, <-ended)
		} else if err := <-ended; err != nil {
			t.Error(err)
		}
	})
}

func TestServicesApartOnPostgresCompleteAnOrderInTheShopsCurrency(t *testing.T) {
	t.Parallel()
	config := shoptest.Config(t)
	config.Services = []string{"invoicing"}
	work(t, config) // before any other, and with the wrong currency

	shop := shoptest.Start(t, running("api"), func(c *app.Config) { c.Databases, c.Currency = config.Databases, "GEMS" })
	ada := shop.Customer("1")
	order := ada.Place(shop.Product("1", "1"), "1")
	ada.With("Prefer", "wait=1").Get("orders/"+order).Is(200, `{"status": "submitted"}`)
	for _, services := range [][]string{{"orders"}, {"inventory", "wallet", "shipping"}} {
		config.Services, config.Currency = services, "GEMS"
		work(t, config)
	}
	ada.Until("orders/"+order+"/invoice", `{"currency": "GEMS"}`)
}

func TestAProcessCreatesOnlyTheDatabasesThatItNeeds(t *testing.T) {
	t.Parallel()
	config := shoptest.Config(t)
	config.Databases = app.Databases{DatabaseURL: pgtest.Start(t).URL()}
	config.Services = []string{"shipping"}
	shipping, err := app.Open(t.Context(), config, quiet)
	if err != nil {
		t.Fatal(err)
	}
	defer shipping.Close()
	conn, err := pgx.Connect(t.Context(), config.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), `SELECT datname FROM pg_database WHERE datname LIKE 'till%' ORDER BY 1`)
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if want := []string{"till_orders", "till_shipping"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestAWrongLayoutIsNamedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	const amqp = "amqp://ada:hunter2@broker.invalid/" // to which validating does not connect
	config, wallet := shoptest.Config(t), []string{"wallet"}
	all, own := config.Databases, app.Databases{WalletDatabaseURL: config.WalletDatabaseURL}
	for _, c := range []struct {
		app.Layout
		app.Databases
		blames string
	}{
		{app.Layout{Services: []string{"walet"}}, all, `"walet"`},
		{app.Layout{Transport: "pigeon"}, all, "transport must be"},
		{app.Layout{PublishTo: "postgres"}, all, "publish-to must be"},
		{app.Layout{Transport: "kafka"}, all, "needs broker-url"},
		{app.Layout{BrokerURL: amqp}, all, "needs transport or publish-to"},
		{app.Layout{Transport: "kafka", BrokerURL: amqp}, all, "broker-url"},
		{app.Layout{Transport: "rabbitmq", PublishTo: "kafka", BrokerURL: amqp}, all, "publish-to goes with"},
		{app.Layout{Transport: "rabbitmq", BrokerURL: amqp, BrokerNamespace: "a:b"}, all, "namespace"},
		{app.Layout{Services: wallet, Transport: "rabbitmq", BrokerURL: amqp}, app.Databases{}, "needs wallet-database-url;"},
		{app.Layout{Services: wallet}, own, "needs orders-database-url;"},
		{app.Layout{}, own, "catalog-database-url"},
	} {
		config.Layout, config.Databases = c.Layout, c.Databases
		if err := config.Validate(); err == nil || !strings.Contains(err.Error(), c.blames) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v, want an error with %s and no password", c.Layout, err, c.blames)
		}
	}
}
