package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"example.com/till/eventstore"
)

type (
	lent     struct{ Title, Member string }
	returned struct {
		Title, Member string
		Damaged       bool
	}
	charged struct{ Fee int }
)

func (lent) EventType() string     { return "BookLent" }
func (returned) EventType() string { return "BookReturned" }
func (charged) EventType() string  { return "FeeCharged" }

// A book is what the rules need to know of a title's past. The zero book is on the shelf.
type book struct{ borrower string }

var books = &eventstore.Aggregate[book]{
	Name: "book", Events: []eventstore.Event{lent{}, returned{}},
	Evolve: func(_ book, event eventstore.Event) book {
		if e, ok := event.(lent); ok {
			return book{borrower: e.Member}
		}
		return book{}
	},
}

var errRefused = errors.New("refused")

// lend gives a book to one member, however many processes ask for it at once.
func lend(title, member string) eventstore.Command {
	return books.Command(title, func(b book) ([]eventstore.Event, error) {
		if b.borrower != "" {
			return nil, fmt.Errorf("%w: %s has %s", errRefused, b.borrower, title)
		}
		return []eventstore.Event{lent{title, member}}, nil
	})
}

// takeBack does nothing for a book on the shelf, so a repeat brings no second fee.
func takeBack(title string, damaged bool) eventstore.Command {
	return books.Command(title, func(b book) ([]eventstore.Event, error) {
		if b.borrower == "" {
			return nil, nil
		}
		return []eventstore.Event{returned{title, b.borrower, damaged}}, nil
	})
}

// loans is the desk's read model, with a row for each book that is out.
var loans = &eventstore.Projection{
	Name: "loans", Version: 1, Events: books.Events,
	Table:   `CREATE TABLE loans (title text PRIMARY KEY, member text NOT NULL)`,
	Indexes: `CREATE INDEX ON loans (member, title)`,
	Apply: func(queue *pgx.Batch, facts []eventstore.Fact) {
		for _, fact := range facts {
			switch e := fact.Event.(type) {
			case lent:
				queue.Queue(`INSERT INTO loans VALUES ($1, $2)`, e.Title, e.Member)
			case returned:
				queue.Queue(`DELETE FROM loans WHERE title = $1`, e.Title)
			}
		}
	},
}

func lentTo(ctx context.Context, desk *eventstore.Store, member string) ([]string, error) {
	return eventstore.Select(ctx, desk, loans, pgx.RowTo[string], `SELECT title FROM loans WHERE member = $1 ORDER BY title`, member)
}

// accounts are the office's: what each member owes.
var accounts = &eventstore.Aggregate[int]{
	Name: "account", Events: []eventstore.Event{charged{}},
	Evolve: func(owed int, event eventstore.Event) int { return owed + event.(charged).Fee },
}

// chargeForDamage is the office's reaction to the desk. The relay has it take effect once for each return.
func chargeForDamage(tx *eventstore.Tx, e returned) eventstore.Decide {
	if !e.Damaged {
		return nil
	}
	account := accounts.Load(tx, e.Member)
	return func() error {
		account.Append(charged{Fee: 5})
		return nil
	}
}
