package identity

import (
	"context"
	"fmt"
	"time"

	"example.com/till/aggregates/refusal"
	"example.com/till/eventstore"
)

const (
	maxLetters = 1024 // waiting
	mailers    = 2
	// At shutdown, the letters that wait get this long.
	letterGrace = 5 * time.Second
	// The queries and the connection for one letter get this long.
	letterTimeout = 30 * time.Second
)

// A letter is a request for a token. All that depends on the address happens after the answer.
type letter struct {
	to        string
	registers bool
}

// SendVerification mails a token for [Accounts.Verify], or tells the address that it has an account.
func (a *Accounts) SendVerification(email string) error {
	if err := a.mustBeOpen(); err != nil {
		return err
	}
	return a.post(letter{to: email, registers: true})
}

// SendReset mails a token for [Accounts.Reset], if the address has an account.
func (a *Accounts) SendReset(email string) error { return a.post(letter{to: email}) }

func (a *Accounts) post(l letter) error {
	if err := a.mustHaveMail(); err != nil {
		return err
	}
	select {
	case a.letters <- l:
		return nil
	default:
		return eventstore.ErrOverloaded
	}
}

// SendsMail reports whether addresses are verified and passwords can be reset.
func (a *Accounts) SendsMail() bool { return a.terms.Send != nil }

func (a *Accounts) mustHaveMail() error {
	if !a.SendsMail() {
		return refusal.New(NoMail, "this shop sends no mail, since it has no SMTP server (the setting smtp-url)")
	}
	return nil
}

func (a *Accounts) sendLetters(ctx context.Context) {
	sending, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(letterGrace, stop) })
	for sending.Err() == nil && (ctx.Err() == nil || len(a.letters) > 0) {
		select {
		case l := <-a.letters:
			if err := a.send(sending, l); err != nil {
				a.logger.Warn("a mail was not sent", "error", err)
			}
		case <-ctx.Done():
		}
	}
}

func (a *Accounts) send(ctx context.Context, l letter) error {
	ctx, cancel := context.WithTimeout(ctx, letterTimeout)
	defer cancel()
	token, resets, err := a.issueToken(ctx, l)
	if err != nil || token == "" {
		return err
	}
	subject, text := a.compose(l, token, resets)
	if err = a.terms.Send(ctx, l.to, subject, text); err != nil {
		_ = spendToken(ctx, a.service.pool, token) // or it would count against the address
	}
	return err
}

// compose takes no text from the request.
func (a *Accounts) compose(l letter, token string, resets bool) (subject, text string) {
	subject, action, opening := "Confirm your address", "verify", "To open your account, confirm your password with this code:"
	if resets {
		subject, action, opening = "Reset your password", "reset", "To choose a new password, use this code:"
	}
	if resets && l.registers {
		subject, opening = "You already have an account", "This address is already registered. "+opening
	}
	if a.terms.AccountURL != "" { // in the fragment, the token reaches no log and no Referer
		token += fmt.Sprintf("\n\nOr open %s#%s=%s", a.terms.AccountURL, action, token)
	}
	return subject, fmt.Sprintf("%s\n\n%s\n\nIt works once, within an hour. If you did not ask for it, ignore this mail.\n", opening, token)
}
