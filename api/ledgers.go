package api

import (
	"cmp"
	"context"
	"time"

	"example.com/till/aggregates/value"
	books "example.com/till/aggregates/wallet"
	"example.com/till/projections"
	"example.com/till/services/wallet"
)

func (g *gateway) ledgerRoutes() {
	route(g.section("Wallets", customers), "GET /me/ledger", "List the changes to your wallet, oldest first", g.listLedger).alsoAs(csvType)
	route(g.section("Books", admins), "GET /journal", "List the double-entry postings, oldest first", g.listJournal).alsoAs(csvType)
}

// listPeriod answers with a page of JSON or, if that is asked for, with the whole period as CSV.
func listPeriod[Row, Item any](
	ctx context.Context, g *gateway, in *Period, read pager[Row], s sheet[Row], show func(Row) Item,
) (*reply[list[Item]], error) {
	span, err := in.span(ctx, g.Wallet.Span)
	if err != nil {
		return nil, err
	}
	if in.wants(csvType) {
		return nil, s.send(ctx, g, span, read)
	}
	rows, err := read(ctx, span, in.fetch())
	return answer(listOf(rows, in.Limit, show, s.cursor), err)
}

type entryView struct {
	ID        string       `json:"id"`
	Kind      books.Kind   `json:"kind" enum:"deposit,withdrawal,reversal,purchase,refund,return,sale"`
	Amount    value.Amount `json:"amount" doc:"Negative if it left the wallet"`
	Balance   value.Amount `json:"balance"`
	Order     *string      `json:"order_id"`
	Reference *string      `json:"reference"`
	At        time.Time    `json:"at"`
}

// entryID is the id of the entry's movement or, where entries share an order or a deposit, made from that.
func entryID(e wallet.Entry) string {
	if e.ID == "" || e.Kind == books.Reversal {
		return string(e.Kind) + "-" + cmp.Or(e.ID, e.Order)
	}
	return e.ID
}

func showEntry(e wallet.Entry) entryView {
	return entryView{entryID(e), e.Kind, e.Amount, e.Balance, orNull(e.Order), orNull(e.Reference), e.At.UTC()}
}

var ledgerSheet = sheet[wallet.Entry]{
	columns:  []string{"id", "kind", "amount", "balance", "order_id", "reference", "at"},
	position: func(e wallet.Entry) int64 { return e.Position },
	cells: func(e wallet.Entry) []cell {
		return []cell{
			textCell(entryID(e)), textCell(e.Kind), amountCell(e.Amount), amountCell(e.Balance), textCell(e.Order), textCell(e.Reference), timeCell(e.At),
		}
	},
}

func (g *gateway) listLedger(ctx context.Context, in *Period) (*reply[list[entryView]], error) {
	customer := callOf(ctx).customer
	return listPeriod(ctx, g, in, func(ctx context.Context, span projections.Span, limit int) ([]wallet.Entry, error) {
		return g.Wallet.Ledger(ctx, customer, span, limit)
	}, ledgerSheet, showEntry)
}

type postingView struct {
	Position  int64         `json:"position" doc:"Of its event in the wallet's log"`
	At        time.Time     `json:"at"`
	Kind      books.Kind    `json:"kind" enum:"deposit,withdrawal,reversal,loss,purchase,refund,capture,return,sale"`
	Debit     books.Account `json:"debit" doc:"The account whose balance falls"`
	Credit    books.Account `json:"credit" doc:"The account whose balance rises"`
	Amount    value.Amount  `json:"amount"`
	Customer  *string       `json:"customer_id"`
	Order     *string       `json:"order_id"`
	Movement  *string       `json:"movement_id" doc:"The deposit, withdrawal, return or sale"`
	Source    *string       `json:"source"`
	Reference *string       `json:"reference"`
	Reason    *string       `json:"reason"`
}

func showPosting(l wallet.JournalLine) postingView {
	return postingView{
		l.Position, l.At.UTC(), l.Kind, l.From, l.To, l.Amount,
		orNull(l.Customer), orNull(l.Order), orNull(l.Movement), orNull(l.Source), orNull(l.Reference), orNull(l.Reason),
	}
}

var journalSheet = sheet[wallet.JournalLine]{
	columns:  []string{"position", "at", "kind", "debit", "credit", "amount", "customer_id", "order_id", "movement_id", "source", "reference", "reason"},
	position: func(l wallet.JournalLine) int64 { return l.Position },
	cells: func(l wallet.JournalLine) []cell {
		return []cell{
			countCell(l.Position), timeCell(l.At), textCell(l.Kind), textCell(l.From), textCell(l.To), amountCell(l.Amount),
			textCell(l.Customer), textCell(l.Order), textCell(l.Movement), textCell(l.Source), textCell(l.Reference), textCell(l.Reason),
		}
	},
}

func (g *gateway) listJournal(ctx context.Context, in *Period) (*reply[list[postingView]], error) {
	return listPeriod(ctx, g, in, g.Wallet.Journal, journalSheet, showPosting)
}
