// Library lends books on Till's event store, and uses nothing else of Till. The desk lends each
// book to one member at a time. The office has a database of its own, and charges for damage.
//
//	go run ./examples/library DESK_DATABASE_URL OFFICE_DATABASE_URL
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"example.com/till/eventstore"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: library DESK_DATABASE_URL OFFICE_DATABASE_URL")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, deskURL, officeURL string, out io.Writer) error {
	desk, err := open(ctx, "desk", deskURL, loans)
	if err != nil {
		return err
	}
	defer desk.Close()
	office, err := open(ctx, "office", officeURL)
	if err != nil {
		return err
	}
	defer office.Close()
	relay, err := eventstore.NewRelay(ctx, desk, office, eventstore.On(chargeForDamage))
	if err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	var relaying errgroup.Group
	relaying.Go(func() error { return eventstore.RunRelays(ctx, slog.Default(), relay) })
	err = oneDay(ctx, desk, office, relay, out)
	stop()
	return errors.Join(err, relaying.Wait())
}

func open(ctx context.Context, name, url string, models ...*eventstore.Projection) (*eventstore.Store, error) {
	database, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	return eventstore.Open(ctx, eventstore.Config{Name: name, Database: database, Projections: models})
}

func oneDay(ctx context.Context, desk, office *eventstore.Store, relay *eventstore.Relay, out io.Writer) error {
	for _, command := range []eventstore.Command{
		lend("Dune", "ann"), lend("Dune", "bob"), takeBack("Dune", true), lend("Emma", "bob"),
	} {
		if err := desk.Do(ctx, command); errors.Is(err, errRefused) {
			fmt.Fprintln(out, err)
		} else if err != nil {
			return err
		}
	}
	titles, err := lentTo(ctx, desk, "bob")
	if err != nil {
		return err
	}
	if err := relay.Drain(ctx); err != nil { // the office hears of the return a moment after the desk
		return err
	}
	owed, _, err := accounts.Latest(ctx, office, "ann")
	if err == nil {
		_, err = fmt.Fprintf(out, "bob has %v, and ann owes %d\n", titles, owed)
	}
	return err
}
