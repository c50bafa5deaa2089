package identity

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// The refusals of accounts.
const (
	RegistrationClosed refusal.Code = "registration_closed"
	NoMail             refusal.Code = "mail_not_configured"
	InvalidToken       refusal.Code = "invalid_token"
)

// Terms are how a shop deals with the public.
type Terms struct {
	Open          bool // to registration
	WelcomeCredit value.Amount
	AccountURL    string // the shop's page that takes a mailed token, if it has one

	// Send is nil in a shop without mail.
	Send func(ctx context.Context, to, subject, text string) error
	// Welcome deposits the credit, once for a customer however often it is called.
	Welcome func(ctx context.Context, customer string, credit value.Amount) error
}

// Accounts lets customers register and log in. Addresses come to it in lower case.
// Whether one is registered changes neither an answer nor the work that precedes it.
type Accounts struct {
	service *Service
	terms   Terms
	logger  *slog.Logger
	hasher  hasher
	letters chan letter
}

// Accounts returns the service's accounts. Their mail is sent by [Accounts.Run].
func (s *Service) Accounts(terms Terms, logger *slog.Logger) *Accounts {
	return &Accounts{service: s, terms: terms, logger: logger, hasher: newHasher(), letters: make(chan letter, maxLetters)}
}

// Run sends mail, pays the welcome credit that is owed and deletes expired tokens, until ctx ends.
func (a *Accounts) Run(ctx context.Context) {
	var running sync.WaitGroup
	for range mailers {
		running.Go(func() { a.sendLetters(ctx) })
	}
	a.tidy(ctx)
	running.Wait()
}

// Register opens an account, unless the address has one. With mail it only sends a token, and the password
// that counts is the one that comes back with it: whoever registers another's address gains and blocks nothing.
func (a *Accounts) Register(ctx context.Context, email, password string) error {
	if a.SendsMail() || !a.terms.Open {
		return a.SendVerification(email)
	}
	if password == "" {
		return refusal.OfField(refusal.Invalid, "password", "is required")
	}
	hashed, err := a.hasher.hash(ctx, password, newRecipe())
	if err == nil {
		_, err = a.open(ctx, a.service.pool, email, hashed)
	}
	return err
}

func (a *Accounts) mustBeOpen() error {
	if !a.terms.Open {
		return refusal.New(RegistrationClosed, "this shop does not take registrations")
	}
	return nil
}

// open writes even if the address is taken, so that both take a commit's time.
func (a *Accounts) open(ctx context.Context, db querier, email, hashed string) (opened bool, _ error) {
	inserted, err := db.Exec(ctx, `
		WITH account AS (
			INSERT INTO accounts (customer_id, email, password_hash, welcome_owed) VALUES ($1, $2, $3, $4)
			ON CONFLICT (email) DO UPDATE SET password_hash = accounts.password_hash RETURNING customer_id)
		INSERT INTO customers (id, name) SELECT customer_id, '' FROM account WHERE customer_id = $1`,
		newID("cus_"), email, hashed, int64(a.terms.WelcomeCredit))
	return inserted.RowsAffected() == 1, err
}

// An account is what a login needs, as of one instant.
type account struct {
	Customer     string
	WelcomeOwed  int64
	PasswordHash string
	Epoch        int64
}

// unlock returns the account that the condition finds, if the password is its own.
func (a *Accounts) unlock(ctx context.Context, password, condition, argument string) (_ account, unlocked bool, _ error) {
	rows, _ := a.service.pool.Query(ctx, `
		SELECT id, welcome_owed, password_hash, session_epoch FROM accounts JOIN customers ON id = customer_id WHERE `+condition, argument)
	found, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[account])
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return found, false, err
	}
	unlocked, err = a.hasher.matches(ctx, password, found.PasswordHash)
	return found, unlocked, err
}

// LogIn starts a session.
func (a *Accounts) LogIn(ctx context.Context, email, password string) (Session, error) {
	found, unlocked, err := a.unlock(ctx, password, `email = $1`, email)
	if !unlocked {
		return Session{}, cmp.Or(err, refusal.New(Unauthorized, "the address or the password is wrong"))
	}
	if found.WelcomeOwed > 0 { // so that a first look at the wallet finds it
		_ = a.welcome(ctx, debt{found.Customer, found.WelcomeOwed}) // on failure it stays owed
	}
	return a.service.startSession(found.Customer, found.Epoch)
}

// ChangePassword has the effects of a reset.
func (a *Accounts) ChangePassword(ctx context.Context, session Caller, current, password string) error {
	if _, unlocked, err := a.unlock(ctx, current, `id = $1`, session.Customer); !unlocked {
		return cmp.Or(err, refusal.OfField(refusal.Invalid, "current_password", "is wrong"))
	}
	hashed, err := a.hasher.hash(ctx, password, newRecipe())
	if err != nil {
		return err
	}
	return a.service.withSession(ctx, session, func(tx pgx.Tx) error { return setPassword(ctx, tx, session.Customer, hashed) })
}

// setPassword also ends whatever someone who knew the old one could have kept.
func setPassword(ctx context.Context, tx pgx.Tx, customer, hashed string) error {
	var queue pgx.Batch
	queue.Queue(`UPDATE accounts SET password_hash = $2 WHERE customer_id = $1`, customer, hashed)
	queue.Queue(endSessions, customer)
	queue.Queue(`UPDATE api_keys SET revoked_at = now() WHERE customer_id = $1 AND revoked_at IS NULL`, customer)
	queue.Queue(`DELETE FROM mail_tokens WHERE customer_id = $1`, customer)
	return tx.SendBatch(ctx, &queue).Close()
}
