package identity

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

const (
	tidyEvery      = 2 * time.Second
	tidyStep       = 1000 // rows
	welcomeTimeout = 2 * time.Second
)

// A debt is welcome credit that is owed. It is stored with the account and struck out only
// after the deposit, so neither a crash nor a wallet that is down can lose it.
type debt struct {
	Customer string
	Cents    int64
}

func (a *Accounts) welcome(ctx context.Context, d debt) error {
	ctx, cancel := context.WithTimeout(ctx, welcomeTimeout)
	defer cancel()
	if err := a.terms.Welcome(ctx, d.Customer, value.Amount(d.Cents)); err != nil {
		return err
	}
	_, err := a.service.pool.Exec(ctx, `UPDATE accounts SET welcome_owed = 0 WHERE customer_id = $1`, d.Customer)
	return err
}

// payDebts goes on past a wallet that refuses, but not through an outage.
func (a *Accounts) payDebts(ctx context.Context) error {
	rows, _ := a.service.pool.Query(ctx, `SELECT customer_id, welcome_owed FROM accounts WHERE welcome_owed > 0 LIMIT $1`, tidyStep)
	debts, err := pgx.CollectRows(rows, pgx.RowToStructByPos[debt])
	for _, d := range debts {
		failure := a.welcome(ctx, d)
		if _, refused := errors.AsType[*refusal.Error](failure); failure != nil && !refused {
			return failure
		}
		err = cmp.Or(err, failure)
	}
	return err
}

// pruneTokens forgets the addresses of registrations that were never completed.
func (a *Accounts) pruneTokens(ctx context.Context) error {
	_, err := a.service.pool.Exec(ctx, `
		DELETE FROM mail_tokens WHERE hash = ANY (ARRAY (SELECT hash FROM mail_tokens WHERE expires_at <= now() LIMIT $1 FOR UPDATE SKIP LOCKED))`, tidyStep)
	return err
}

func (a *Accounts) tidy(ctx context.Context) {
	for tick, failing := time.Tick(tidyEvery), false; ; {
		err := errors.Join(a.payDebts(ctx), a.pruneTokens(ctx))
		if err != nil && !failing && ctx.Err() == nil {
			a.logger.Warn("paying welcome credit or deleting expired tokens failed, and will be tried again", "error", err)
		}
		failing = err != nil
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}
