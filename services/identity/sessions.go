package identity

import (
	"context"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/refusal"
)

const sessionLifetime = 15 * time.Minute

// Unauthorized refuses a credential that is not valid.
const Unauthorized refusal.Code = "unauthorized"

// A Session is what a login gives.
type Session struct {
	Token     string // a JWT
	Customer  string
	ExpiresAt time.Time
}

type claims struct {
	jwt.RegisteredClaims
	Epoch int64 `json:"epoch"`
}

// loadSessionSecret reads the secret that all replicas share, which the first one makes.
func (s *Service) loadSessionSecret(ctx context.Context) error {
	if _, err := s.pool.Exec(ctx, `INSERT INTO session_secret (secret) VALUES ($1) ON CONFLICT DO NOTHING`, secret()+secret()); err != nil {
		return err
	}
	return s.pool.QueryRow(ctx, `SELECT secret FROM session_secret WHERE only_row`).Scan(&s.sessionSecret)
}

func (s *Service) startSession(customer string, epoch int64) (Session, error) {
	now := time.Now()
	expiry := jwt.NewNumericDate(now.Add(sessionLifetime))
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		jwt.RegisteredClaims{Subject: customer, IssuedAt: jwt.NewNumericDate(now), ExpiresAt: expiry}, epoch,
	}).SignedString(s.sessionSecret)
	return Session{token, customer, expiry.Time}, err
}

// resume returns the holder of a token. A signature cannot be taken back, so the epoch is looked up each time.
func (s *Service) resume(ctx context.Context, token string) (Caller, error) {
	claimed, signed := s.read(token)
	if !signed {
		return Caller{}, nil
	}
	epoch, err := s.epochs.get(ctx, claimed.Subject)
	if epoch == 0 || epoch != claimed.Epoch {
		return Caller{}, err
	}
	return Caller{KeyID: "customer:" + claimed.Subject, Customer: claimed.Subject, epoch: epoch}, err
}

func (s *Service) read(token string) (claimed claims, valid bool) {
	_, err := jwt.ParseWithClaims(token, &claimed, func(*jwt.Token) (any, error) { return s.sessionSecret, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(), jwt.WithStrictDecoding())
	return claimed, err == nil
}

// withSession is withCustomer, unless the session has ended since it was authenticated.
func (s *Service) withSession(ctx context.Context, session Caller, do func(pgx.Tx) error) error {
	return s.withCustomer(ctx, session.Customer, func(tx pgx.Tx, epoch int64) error {
		if epoch != session.epoch {
			return refusal.New(Unauthorized, "the session has ended; log in again")
		}
		return do(tx)
	})
}

const endSessions = `UPDATE customers SET session_epoch = session_epoch + 1 WHERE id = $1`

// LogOut ends all of a customer's sessions.
func (s *Service) LogOut(ctx context.Context, customer string) error {
	_, err := s.pool.Exec(ctx, endSessions, customer)
	return err
}
