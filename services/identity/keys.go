package identity

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/refusal"
)

// Each key has a rate limit of its own, so customers cannot make any number of them.
const maxOwnKeys = 20

// TooManyKeys refuses a customer one more key.
const TooManyKeys refusal.Code = "too_many_keys"

// A Key is what is known of a key, which is not the key itself.
type Key struct {
	ID        string
	Name      string
	RateLimit *int    // requests a second
	Scopes    []Scope // nil unless it is a limited admin key
	CreatedAt time.Time
}

const keyColumns = `id, name, rate_limit, scopes, created_at`

// An IssuedKey has the key itself, which is known only this once.
type IssuedKey struct {
	Key
	Secret string
}

// secret returns 32 characters that hold 160 random bits.
func secret() string { return (rand.Text() + rand.Text())[:32] }

func newID(prefix string) string { return prefix + strings.ToLower(secret()[:16]) }

// IssueKey makes a key for a customer.
func (s *Service) IssueKey(ctx context.Context, customer, name string, rateLimit *int) (issued IssuedKey, err error) {
	err = s.withCustomer(ctx, customer, func(tx pgx.Tx, _ int64) (err error) {
		issued, err = insertKey(ctx, tx, "till_live_", customer, Key{Name: name, RateLimit: rateLimit})
		return err
	})
	return issued, err
}

// IssueOwnKey makes a key for a customer who has logged in.
func (s *Service) IssueOwnKey(ctx context.Context, session Caller, name string) (issued IssuedKey, err error) {
	err = s.withSession(ctx, session, func(tx pgx.Tx) error {
		var held int
		err := tx.QueryRow(ctx, `SELECT count(*) FROM api_keys WHERE customer_id = $1 AND revoked_at IS NULL`, session.Customer).Scan(&held)
		if err != nil {
			return err
		}
		if held >= maxOwnKeys {
			return refusal.New(TooManyKeys, "you can have %d keys; revoke one first", maxOwnKeys)
		}
		issued, err = insertKey(ctx, tx, "till_live_", session.Customer, Key{Name: name})
		return err
	})
	return issued, err
}

func insertKey(ctx context.Context, db querier, prefix, customer string, terms Key) (issued IssuedKey, err error) {
	issued.Secret = prefix + secret()
	sum := hashOf(issued.Secret)
	rows, _ := db.Query(ctx, `
		INSERT INTO api_keys (id, hash, customer_id, name, rate_limit, scopes) VALUES ($1, $2, nullif($3, ''), $4, $5, $6)
		RETURNING `+keyColumns, newID("key_"), sum[:], customer, terms.Name, terms.RateLimit, terms.Scopes)
	issued.Key, err = pgx.CollectOneRow(rows, pgx.RowToStructByPos[Key])
	return issued, err
}

// Keys lists a customer's valid keys by id.
func (s *Service) Keys(ctx context.Context, customer, afterID string, limit int) ([]Key, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+keyColumns+` FROM api_keys WHERE customer_id = $1 AND id > $2 AND revoked_at IS NULL ORDER BY id LIMIT $3`,
		customer, afterID, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Key])
}

// RevokeKey ends a customer's key. Revoking it again changes nothing.
func (s *Service) RevokeKey(ctx context.Context, customer, id string) error {
	return s.revoke(ctx, &customer, id)
}

func (s *Service) revoke(ctx context.Context, customer *string, id string) error {
	revoked, err := s.pool.Exec(ctx, `
		UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 AND customer_id IS NOT DISTINCT FROM $2`, id, customer)
	if err == nil && revoked.RowsAffected() == 0 {
		return refusal.New(refusal.NotFound, "there is no key %q here", id)
	}
	return err
}
