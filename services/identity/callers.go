package identity

import (
	"context"
	"crypto/subtle"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/database"
)

// A Scope is a part of an admin's powers.
type Scope string

// The scopes.
const (
	Read       Scope = "read"
	Catalog    Scope = "catalog"
	Fulfilment Scope = "fulfilment"
	Money      Scope = "money"
	Operations Scope = "operations"
)

// A Caller is whoever holds a key or a session. The zero Caller is nobody.
type Caller struct {
	KeyID     string // the same for all of a customer's sessions
	Customer  string // empty for an admin key
	RateLimit int    // requests a second, if the key has a limit of its own

	scopes []Scope // nil unless it is a limited admin key
	epoch  int64   // 0 unless it is a session
}

// Known reports whether the credential was valid.
func (c Caller) Known() bool { return c.KeyID != "" }

// IsAdmin reports whether the key is an admin key, limited or not.
func (c Caller) IsAdmin() bool { return c.Known() && c.Customer == "" }

// IsSession reports whether the caller showed a token from a login, and not a key.
func (c Caller) IsSession() bool { return c.epoch != 0 }

// HasAny reports whether the caller is an admin with one of the scopes, or without limits.
func (c Caller) HasAny(scopes []Scope) bool {
	return c.IsAdmin() && (c.scopes == nil || slices.ContainsFunc(scopes, func(s Scope) bool { return slices.Contains(c.scopes, s) }))
}

// Authenticate returns the holder of a key or a session token, or nobody if it is not valid now.
func (s *Service) Authenticate(ctx context.Context, credential string) (Caller, error) {
	sum := hashOf(credential)
	if s.adminHash != nil && subtle.ConstantTimeCompare(sum[:], s.adminHash[:]) == 1 {
		return Caller{KeyID: adminKeyID}, nil
	}
	if strings.Contains(credential, ".") { // as no stored key does
		return s.resume(ctx, credential)
	}
	return s.keys.get(ctx, sum)
}

func (s *Service) findKeys(ctx context.Context, hashes []hash) (map[hash]Caller, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT hash, id, coalesce(customer_id, ''), coalesce(rate_limit, 0), scopes FROM api_keys WHERE hash = ANY ($1) AND revoked_at IS NULL`,
		database.Column(hashes, func(h *hash) []byte { return h[:] }))
	found := make(map[hash]Caller, len(hashes))
	var sum []byte
	var caller Caller
	_, err := pgx.ForEachRow(rows, []any{&sum, &caller.KeyID, &caller.Customer, &caller.RateLimit, &caller.scopes}, func() error {
		found[hash(sum)] = caller
		return nil
	})
	return found, err
}
