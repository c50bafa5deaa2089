package eventstore_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/eventstore"
)

type Booked struct{ Guest string }

func (Booked) EventType() string { return "Booked" }

// A seat goes to one guest, however many processes ask for it at once.
func Example() {
	seats := &eventstore.Aggregate[string]{
		Name:   "seat",
		Events: []eventstore.Event{Booked{}},
		Evolve: func(_ string, e eventstore.Event) string { return e.(Booked).Guest },
	}

	ctx := context.Background()
	database, err := pgxpool.ParseConfig(os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	store, err := eventstore.Open(ctx, eventstore.Config{Name: "theatre", Database: database})
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	for _, guest := range []string{"Ann", "Bob"} {
		err := store.Do(ctx, func(tx *eventstore.Tx) eventstore.Decide {
			seat := seats.Load(tx, "7A")
			return func() error {
				if holder := seat.State(); holder != "" {
					return fmt.Errorf("%s has that seat", holder)
				}
				seat.Append(Booked{guest})
				return nil
			}
		})
		fmt.Println(guest, err)
	}
}
