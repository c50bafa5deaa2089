package identity

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/refusal"
)

// An address gets no mail while it has this many unused tokens, so nobody can flood it.
// That shuts no owner out, since any of those tokens serves them.
const maxTokens = 5

// issueToken returns a token that resets the address's password, or for a registration of a free
// address one that opens its account. It returns "" if no mail is due.
func (a *Accounts) issueToken(ctx context.Context, l letter) (token string, resets bool, err error) {
	token = secret()
	sum := hashOf(token)
	err = a.service.pool.QueryRow(ctx, `
		WITH account AS (SELECT customer_id FROM accounts WHERE email = $2 FOR KEY SHARE)
		INSERT INTO mail_tokens (hash, email, customer_id, expires_at)
		SELECT $1, $2, (SELECT customer_id FROM account), now() + interval '1 hour'
		WHERE ($3 OR EXISTS (SELECT FROM account)) AND (SELECT count(*) FROM mail_tokens WHERE email = $2 AND expires_at > now()) < $4
		RETURNING customer_id IS NOT NULL`, sum[:], l.to, l.registers, maxTokens).Scan(&resets)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", false, nil
	}
	return token, resets, err
}

// A claim is what a token was sent for.
type claim struct {
	email    string
	customer string // empty if it opens an account
}

func (a *Accounts) findToken(ctx context.Context, token string, resets bool) (c claim, _ error) {
	sum := hashOf(token)
	err := a.service.pool.QueryRow(ctx, `
		SELECT email, coalesce(customer_id, '') FROM mail_tokens WHERE hash = $1 AND expires_at > now() AND (customer_id IS NOT NULL) = $2`,
		sum[:], resets).Scan(&c.email, &c.customer)
	if errors.Is(err, pgx.ErrNoRows) {
		err = invalidToken()
	}
	return c, err
}

// spendToken succeeds once for a token.
func spendToken(ctx context.Context, db querier, token string) error {
	sum := hashOf(token)
	if spent, err := db.Exec(ctx, `DELETE FROM mail_tokens WHERE hash = $1`, sum[:]); spent.RowsAffected() == 0 {
		return cmp.Or(err, invalidToken())
	}
	return nil
}

func invalidToken() error {
	return refusal.OfField(InvalidToken, "token", "is unknown, used or expired; ask for a new one")
}

// redeem checks the token before it spends time on the password.
func (a *Accounts) redeem(ctx context.Context, token, password string, resets bool) (c claim, hashed string, err error) {
	if err := a.mustHaveMail(); err != nil {
		return c, "", err
	}
	if c, err = a.findToken(ctx, token, resets); err == nil {
		hashed, err = a.hasher.hash(ctx, password, newRecipe())
	}
	return c, hashed, err
}

// Verify opens the account of the address that the token was sent to. The address can be taken only once,
// so that alone makes the token single-use.
func (a *Accounts) Verify(ctx context.Context, token, password string) error {
	c, hashed, err := a.redeem(ctx, token, password, false)
	if err = cmp.Or(err, a.mustBeOpen()); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, a.service.pool, func(tx pgx.Tx) error {
		if opened, err := a.open(ctx, tx, c.email, hashed); !opened {
			return cmp.Or(err, invalidToken())
		}
		_, err := tx.Exec(ctx, `DELETE FROM mail_tokens WHERE email = $1`, c.email)
		return err
	})
}

// Reset gives the token's account a new password, ends its sessions and revokes its keys.
func (a *Accounts) Reset(ctx context.Context, token, password string) error {
	c, hashed, err := a.redeem(ctx, token, password, true)
	if err != nil {
		return err
	}
	return a.service.withCustomer(ctx, c.customer, func(tx pgx.Tx, _ int64) error {
		if err := spendToken(ctx, tx, token); err != nil {
			return err
		}
		return setPassword(ctx, tx, c.customer, hashed)
	})
}
