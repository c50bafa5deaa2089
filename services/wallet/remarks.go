package wallet

import (
	"context"

	"example.com/till/aggregates/wallet"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// Remarks are the free text of a movement. They go when its customer is erased.
type Remarks struct {
	Reference string // of a transfer; a reversal has its deposit's
	Reason    string // for a return or a reversal
}

// noted is the streams that keep one kind of movement's notes.
type noted interface {
	Notes(ctx context.Context, store *eventstore.Store, ids ...string) ([]eventstore.Notes, error)
}

var notedBy = map[wallet.Kind]noted{
	wallet.Deposit: Deposits, wallet.Reversal: Deposits, wallet.Loss: Deposits, wallet.Withdrawal: Withdrawals, wallet.Return: Returns,
}

// remarksWanted gathers the blanks of a page, so that each kind takes one query.
type remarksWanted map[wallet.Kind][]blank

type blank struct {
	movement string
	*Remarks
}

func (w remarksWanted) add(kind wallet.Kind, movement string, into *Remarks) {
	if notedBy[kind] != nil {
		w[kind] = append(w[kind], blank{movement, into})
	}
}

func (w remarksWanted) fill(ctx context.Context, store *eventstore.Store) error {
	for kind, blanks := range w {
		notes, err := notedBy[kind].Notes(ctx, store, database.Column(blanks, func(b *blank) string { return b.movement })...)
		if err != nil {
			return err
		}
		for i, b := range blanks {
			// A deposit's stream has its reversal's reason too, which must not change the deposit's own line.
			if b.Reference = notes[i][referenceNote]; kind != wallet.Deposit {
				b.Reason = notes[i][reasonNote]
			}
		}
	}
	return nil
}
