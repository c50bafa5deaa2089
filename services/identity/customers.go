package identity

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/refusal"
)

// A Customer is someone who may hold credit.
type Customer struct {
	ID        string
	Name      string
	Email     string // if they have registered
	CreatedAt time.Time
}

const customerColumns = `id, name, coalesce((SELECT email FROM accounts WHERE customer_id = customers.id), ''), created_at`

// MustExist refuses a valid id that is not a customer's, or no longer.
func (s *Service) MustExist(ctx context.Context, id string) error {
	epoch, err := s.epochs.get(ctx, id)
	if err == nil && epoch == 0 {
		return noCustomer(id)
	}
	return err
}

func (s *Service) findEpochs(ctx context.Context, ids []string) (map[string]int64, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, session_epoch FROM customers WHERE id = ANY ($1) AND erased_at IS NULL`, ids)
	found := make(map[string]int64, len(ids))
	var id string
	var epoch int64
	_, err := pgx.ForEachRow(rows, []any{&id, &epoch}, func() error {
		found[id] = epoch
		return nil
	})
	return found, err
}

// withCustomer runs a transaction that starts by locking the customer's row, as an erasure does.
// So no key slips past an erasure or a new password.
func (s *Service) withCustomer(ctx context.Context, id string, do func(tx pgx.Tx, epoch int64) error) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		var epoch int64
		err := tx.QueryRow(ctx, `SELECT session_epoch FROM customers WHERE id = $1 AND erased_at IS NULL FOR NO KEY UPDATE`, id).Scan(&epoch)
		if errors.Is(err, pgx.ErrNoRows) {
			return noCustomer(id)
		}
		if err != nil {
			return err
		}
		return do(tx, epoch)
	})
}

// PutCustomer creates or renames a customer. An erased customer's id cannot be used again.
func (s *Service) PutCustomer(ctx context.Context, id, name string) (c Customer, created bool, err error) {
	err = s.pool.QueryRow(ctx, `
		INSERT INTO customers (id, name) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET name = excluded.name WHERE customers.erased_at IS NULL
		RETURNING `+customerColumns+`, xmax = 0`, id, name).Scan(&c.ID, &c.Name, &c.Email, &c.CreatedAt, &created)
	if errors.Is(err, pgx.ErrNoRows) {
		err = refusal.New(refusal.CustomerErased, "customer %q was erased, and ids are never used again", id)
	}
	return c, created, err
}

// Customer returns an active customer.
func (s *Service) Customer(ctx context.Context, id string) (Customer, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+customerColumns+` FROM customers WHERE id = $1 AND erased_at IS NULL`, id)
	c, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Customer])
	if errors.Is(err, pgx.ErrNoRows) {
		err = noCustomer(id)
	}
	return c, err
}

// Customers lists active customers by id.
func (s *Service) Customers(ctx context.Context, afterID string, limit int) ([]Customer, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+customerColumns+` FROM customers WHERE id > $1 AND erased_at IS NULL ORDER BY id LIMIT $2`, afterID, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Customer])
}

// Erase shuts a customer out and forgets their name, address and password, and the names of their keys.
// It can be repeated.
func (s *Service) Erase(ctx context.Context, id string) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		erased, err := tx.Exec(ctx, `UPDATE customers SET name = '', erased_at = coalesce(erased_at, now()) WHERE id = $1`, id)
		if err != nil {
			return err
		}
		if erased.RowsAffected() == 0 {
			return noCustomer(id)
		}
		_, err = tx.Exec(ctx, `
			WITH keys AS (UPDATE api_keys SET name = '', revoked_at = coalesce(revoked_at, now()) WHERE customer_id = $1),
			account AS (DELETE FROM accounts WHERE customer_id = $1 RETURNING email)
			DELETE FROM mail_tokens WHERE email = (SELECT email FROM account)`, id)
		return err
	})
}

func noCustomer(id string) error { return refusal.New(refusal.NotFound, "there is no customer %q", id) }
