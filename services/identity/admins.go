package identity

import (
	"context"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/refusal"
)

const (
	adminKeyID     = "admin" // of the key in the settings, or else of the one made at the first start
	adminKeyPrefix = "till_admin_"
)

// replaceAdminKey ends a made key for good, so that one which has leaked does not come back with a start that lacks the setting.
func (s *Service) replaceAdminKey(ctx context.Context, key string) error {
	s.adminHash = new(hashOf(key))
	_, err := s.pool.Exec(ctx, `DELETE FROM api_keys WHERE id = $1`, adminKeyID)
	return err
}

// MakeAdminKey returns a new admin key at the first start without one in the settings,
// and otherwise "". Only its hash is kept.
func (s *Service) MakeAdminKey(ctx context.Context) (string, error) {
	if s.adminHash != nil {
		return "", nil
	}
	key := adminKeyPrefix + secret()
	sum := hashOf(key)
	made, err := s.pool.Exec(ctx, `INSERT INTO api_keys (id, hash, name) VALUES ($1, $2, 'first admin key') ON CONFLICT DO NOTHING`, adminKeyID, sum[:])
	if err != nil || made.RowsAffected() == 0 {
		return "", err
	}
	return key, nil
}

// IssueAdminKey makes a further admin key. With nil for its scopes it has no limits.
func (s *Service) IssueAdminKey(ctx context.Context, name string, scopes []Scope) (IssuedKey, error) {
	return insertKey(ctx, s.pool, adminKeyPrefix, "", Key{Name: name, Scopes: scopes})
}

// AdminKeys lists the stored admin keys that are valid, by id.
func (s *Service) AdminKeys(ctx context.Context, afterID string, limit int) ([]Key, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT `+keyColumns+` FROM api_keys
		WHERE customer_id IS NULL AND id > $1 AND revoked_at IS NULL ORDER BY id LIMIT $2`, afterID, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Key])
}

// RevokeAdminKey ends a stored admin key. Revoking it again changes nothing.
func (s *Service) RevokeAdminKey(ctx context.Context, id string) error {
	if s.adminHash != nil && id == adminKeyID {
		return refusal.New(refusal.Invalid, "this key is the setting admin-key; change it there")
	}
	return s.revoke(ctx, nil, id)
}
