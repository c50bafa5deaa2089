package identity

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/refusal"
	"example.com/till/internal/database"
)

const (
	adminKeyID    = "admin"
	sessionPrefix = "customer:"
)

// A Caller is whoever holds a key. The zero Caller is nobody.
type Caller struct {
	KeyID    string
	Customer string // empty for an admin key
}

// Known reports whether the key was valid.
func (c Caller) Known() bool { return c.KeyID != "" }

// IsAdmin reports whether the key is an admin key.
func (c Caller) IsAdmin() bool { return c.Known() && c.Customer == "" }

// IsSession reports whether the caller showed a token from a login, and not a key.
func (c Caller) IsSession() bool { return strings.HasPrefix(c.KeyID, sessionPrefix) }

// Authenticate returns the holder of a key, or nobody if it is unknown or revoked.
func (s *Service) Authenticate(ctx context.Context, key string) (Caller, error) {
	sum := hashOf(key)
	if s.adminHash != nil && subtle.ConstantTimeCompare(sum[:], s.adminHash[:]) == 1 {
		return Caller{KeyID: adminKeyID}, nil
	}
	caller, err := s.keys.get(ctx, sum)
	if s.adminHash != nil && caller.KeyID == adminKeyID {
		return Caller{}, nil
	}
	return caller, err
}

func (s *Service) findKeys(ctx context.Context, hashes []hash) (map[hash]Caller, error) {
	rows, _ := s.pool.Query(ctx, `SELECT hash, id, coalesce(customer_id, '') FROM api_keys WHERE hash = ANY ($1) AND revoked_at IS NULL`,
		database.Column(hashes, func(h *hash) []byte { return h[:] }))
	found := make(map[hash]Caller, len(hashes))
	var sum []byte
	var caller Caller
	_, err := pgx.ForEachRow(rows, []any{&sum, &caller.KeyID, &caller.Customer}, func() error {
		found[hash(sum)] = caller
		return nil
	})
	return found, err
}

// MakeAdminKey returns a new admin key at the first start without one in the settings,
// and otherwise "". Only its hash is kept.
func (s *Service) MakeAdminKey(ctx context.Context) (string, error) {
	if s.adminHash != nil {
		return "", nil
	}
	key := "till_admin_" + secret()
	sum := hashOf(key)
	made, err := s.pool.Exec(ctx, `INSERT INTO api_keys (id, hash, name) VALUES ($1, $2, 'first admin key') ON CONFLICT DO NOTHING`, adminKeyID, sum[:])
	if err != nil || made.RowsAffected() == 0 {
		return "", err
	}
	return key, nil
}

// secret returns 32 characters that hold 160 random bits.
func secret() string { return (rand.Text() + rand.Text())[:32] }

// A Key is what is known of a customer's key, which is not the key itself.
type Key struct {
	ID        string
	Name      string
	RateLimit *int // requests a second
	CreatedAt time.Time
}

const keyColumns = `id, name, rate_limit, created_at`

// IssueKey makes a key for a customer, and returns it this once.
func (s *Service) IssueKey(ctx context.Context, customer, name string, rateLimit *int) (_ Key, key string, _ error) {
	key = "till_live_" + secret()
	sum := hashOf(key)
	// The row lock keeps a key from slipping past an erasure.
	rows, _ := s.pool.Query(ctx, `
		INSERT INTO api_keys (id, hash, customer_id, name, rate_limit)
		SELECT $1, $2, id, $4, $5 FROM customers WHERE id = $3 AND erased_at IS NULL FOR SHARE
		RETURNING `+keyColumns, "key_"+strings.ToLower(secret()[:16]), sum[:], customer, name, rateLimit)
	issued, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Key])
	if errors.Is(err, pgx.ErrNoRows) {
		err = noCustomer(customer)
	}
	return issued, key, err
}

// Keys lists a customer's valid keys by id.
func (s *Service) Keys(ctx context.Context, customer, afterID string, limit int) ([]Key, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+keyColumns+` FROM api_keys WHERE customer_id = $1 AND id > $2 AND revoked_at IS NULL ORDER BY id LIMIT $3`,
		customer, afterID, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Key])
}

// RevokeKey ends a customer's key. Revoking it again changes nothing.
func (s *Service) RevokeKey(ctx context.Context, customer, id string) error {
	revoked, err := s.pool.Exec(ctx, `UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 AND customer_id = $2`, id, customer)
	if err == nil && revoked.RowsAffected() == 0 {
		return refusal.New(refusal.NotFound, "customer %q has no key %q", customer, id)
	}
	return err
}
