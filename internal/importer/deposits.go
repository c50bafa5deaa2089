package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	books "example.com/till/aggregates/wallet"
	"example.com/till/services/wallet"
)

const maxReferenceLength = 2000

// Deposits is a file of deposits that has been read, but not yet checked against a shop.
type Deposits struct {
	table *table
	rows  []*depositRow
}

type depositRow struct {
	*row
	books.Transfer
	reference string

	shop    *Shop
	unknown error // why the customer is none
	made    bool  // by an earlier import
}

// ReadDeposits reads a file of deposits. The reference, if given, is for the rows that have none.
func ReadDeposits(file io.Reader, format Format, reference string) (*Deposits, error) {
	l := layout{required: []string{"customer", "amount", "reference"}, numeric: []string{"amount"}}
	if reference = strings.TrimSpace(reference); reference != "" {
		l.required, l.optional = l.required[:2], l.required[2:]
	}
	if !utf8.ValidString(reference) || utf8.RuneCountInString(reference) > maxReferenceLength {
		return nil, fmt.Errorf("--reference must be text of at most %d characters", maxReferenceLength)
	}
	t, err := readTable(file, format, l)
	if err != nil {
		return nil, err
	}
	d, seen := &Deposits{table: t}, make(map[string]place, len(t.rows))
	for _, r := range t.rows {
		read := readDeposit(r, reference)
		if first, repeated := seen[read.ID]; !repeated {
			seen[read.ID] = r.place
		} else if read.reference != "" && read.Customer != "" {
			r.report("reference", "%.80q is in %v too, for the same customer; remove one row, or give each its own reference", read.reference, first)
		}
		if !r.bad {
			d.rows = append(d.rows, read)
		}
	}
	return d, nil
}

func readDeposit(r *row, reference string) *depositRow {
	d := &depositRow{row: r}
	d.Customer, d.Amount, d.Source = r.id("customer"), required[value.Amount](r, "amount"), "external"
	if d.reference = cmp.Or(r.text("reference", maxReferenceLength), reference); d.reference == "" {
		r.report("reference", "is empty, but only a reference tells a new deposit from one imported before; fill it in, or give --reference TEXT")
	}
	r.mustBeWhole("reference")
	d.ID = movementID("deposit", d.Customer, d.reference)
	return d
}

// Check returns what the file would do to the shop, or all that is wrong with it. It changes nothing.
func (d *Deposits) Check(ctx context.Context, shop Shop) (*Plan, error) {
	imported, err := current(ctx, shop.Wallet, wallet.Deposits, d.rows, func(r *depositRow) string { return r.ID })
	if err != nil {
		return nil, err
	}
	wallets, err := current(ctx, shop.Wallet, wallet.Wallets, d.rows, func(r *depositRow) string { return r.Customer })
	if err != nil {
		return nil, err
	}
	if err := d.findCustomers(ctx, shop); err != nil {
		return nil, err
	}
	after := map[string]books.Wallet{} // the rows so far
	for i, r := range d.rows {
		r.shop = &shop
		after[r.Customer] = r.check(imported[i].State, cmp.Or(after[r.Customer], wallets[i].State))
	}
	if err := d.table.err(); err != nil {
		return nil, err
	}
	return planOf(d.rows, summarizeDeposits), nil
}

func (d *Deposits) findCustomers(ctx context.Context, shop Shop) error {
	return forEach(ctx, len(d.rows), func(ctx context.Context, i int) error {
		err := shop.Identity.MustExist(ctx, d.rows[i].Customer)
		if _, refused := errors.AsType[*refusal.Error](err); refused {
			d.rows[i].unknown, err = err, nil
		}
		return err
	}, func() {})
}

// check returns the wallet after the row.
func (r *depositRow) check(imported books.Transfer, w books.Wallet) books.Wallet {
	var conflict error
	r.made, conflict = imported.Repeats(r.Transfer)
	credited, refused := w.Deposit(r.Transfer)
	switch {
	case r.made:
	case conflict != nil:
		r.refuse("amount", fmt.Sprintf("differs from the %v imported before under the reference %.80q; a further deposit needs its own reference",
			imported.Amount, r.reference))
	case r.unknown != nil:
		r.report("customer", "%s", reason(r.unknown))
	case refused != nil:
		r.report("amount", "%.80q: %s", r.cell("amount"), reason(refused))
	default:
		return books.Evolve(w, credited[0])
	}
	return w
}

func (r *depositRow) apply(ctx context.Context) error {
	if r.made {
		return nil
	}
	err := r.shop.Identity.MustExist(ctx, r.Customer) // still
	if err == nil {
		_, r.made, err = wallet.New(r.shop.Wallet).Deposit(ctx, r.Transfer, r.reference)
	}
	if err != nil {
		return fmt.Errorf("%v: %w", r.place, err)
	}
	return nil
}

func (r *depositRow) String() string {
	outcome := created
	if r.made {
		outcome = unchanged
	}
	return fmt.Sprintf("%-9s  %q  %v  %q", outcome, r.Customer, r.Amount, r.reference)
}

func summarizeDeposits(rows []*depositRow) string {
	var total decimal.Decimal // which may be more than an amount can hold
	made := 0
	for _, r := range rows {
		if r.made {
			made++
		} else {
			total = total.Add(decimal.New(int64(r.Amount), -2))
		}
	}
	return fmt.Sprintf("%s: %d new, for %s in all; %d imported before.", counted(len(rows), "deposit"), len(rows)-made, total.StringFixed(2), made)
}
