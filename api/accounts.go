package api

import (
	"context"
	"errors"
	"net/mail"
	"strings"
	"time"
	"unicode"

	"github.com/danielgtaylor/huma/v2"

	"example.com/till/aggregates/refusal"
)

func (g *gateway) accountRoutes() {
	public := section{g, "Accounts", authPrefix, anyone}
	route(public, "POST /register", "Register; the answer is the same if the address is taken", g.register, 202)
	route(public, "POST /email/resend", "Mail the token for a registration again", g.mailToken(g.Accounts.SendVerification), 202)
	route(public, "POST /email/verify", "Open the account with the mailed token", redeemToken(g.Accounts.Verify), 204)
	route(public, "POST /login", "Get a token for 15 minutes", g.logIn)
	route(public, "POST /password/forgot", "Mail a token to the address, if it is registered", g.mailToken(g.Accounts.SendReset), 202)
	route(public, "POST /password/reset", "Set a password with the mailed token; this ends all sessions and keys", redeemToken(g.Accounts.Reset), 204)
	own := section{g, "Accounts", authPrefix, sessions}
	route(own, "POST /password/change", "Set a password; this ends all sessions and keys", g.changePassword, 204)
	route(own, "POST /logout", "End all your sessions", g.logOut, 204)
}

// An email is a bare address in lower case, and so fit for a header.
type email string

func (email) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, MaxLength: new(254), Examples: []any{"ada@example.com"}}
}

func (e *email) Resolve(_ huma.Context, at *huma.PathBuffer) []error {
	address := strings.ToLower(strings.TrimSpace(string(*e)))
	*e = email(address)
	parsed, err := mail.ParseAddress(address)
	if err != nil || parsed.Address != address || strings.ContainsFunc(address, func(c rune) bool { return !unicode.IsPrint(c) }) {
		return wrong(refusal.Invalid, at, errors.New("must be an address such as ada@example.com"))
	}
	return nil
}

// A newPassword is one that is being chosen.
type newPassword string

func (newPassword) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "password", MinLength: new(8), MaxLength: new(256)}
}

type registration struct {
	Email    email       `json:"email"`
	Password newPassword `json:"password,omitzero" doc:"Needed only in a shop without mail. With mail, the one that comes with the token counts."`
}

type acceptedView struct {
	Next string `json:"next" enum:"login,check_mail" doc:"What the person should do now"`
}

func (g *gateway) accepted(err error) (*reply[acceptedView], error) {
	if g.Accounts.SendsMail() {
		return answer(acceptedView{"check_mail"}, err)
	}
	return answer(acceptedView{"login"}, err)
}

func (g *gateway) register(ctx context.Context, in *sent[registration]) (*reply[acceptedView], error) {
	return g.accepted(g.Accounts.Register(ctx, string(in.Body.Email), string(in.Body.Password)))
}

type addressee struct {
	Email    email  `json:"email"`
	Password string `json:"password,omitzero" maxLength:"256" doc:"Ignored, so that one form can serve all these routes"`
}

func (g *gateway) mailToken(send func(email string) error) func(context.Context, *sent[addressee]) (*reply[acceptedView], error) {
	return func(_ context.Context, in *sent[addressee]) (*reply[acceptedView], error) {
		return g.accepted(send(string(in.Body.Email)))
	}
}

type redemption struct {
	Token    string      `json:"token" maxLength:"200"`
	Email    string      `json:"email,omitzero" maxLength:"254" doc:"Ignored: the token names the address"`
	Password newPassword `json:"password"`
}

func redeemToken(redeem func(ctx context.Context, token, password string) error) func(context.Context, *sent[redemption]) (*nothing, error) {
	return func(ctx context.Context, in *sent[redemption]) (*nothing, error) {
		return &nothing{}, redeem(ctx, strings.TrimSpace(in.Body.Token), string(in.Body.Password))
	}
}

type login struct {
	Email    email  `json:"email"`
	Password string `json:"password" format:"password" maxLength:"256"`
}

type sessionView struct {
	Token     string    `json:"token" doc:"A JWT, to be sent as a bearer token"`
	Customer  string    `json:"customer_id"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (g *gateway) logIn(ctx context.Context, in *sent[login]) (*confidential[sessionView], error) {
	session, err := g.Accounts.LogIn(ctx, string(in.Body.Email), in.Body.Password)
	return confide(sessionView{session.Token, session.Customer, session.ExpiresAt.UTC()}, err)
}

type passwordChange struct {
	Current  string      `json:"current_password" format:"password" maxLength:"256"`
	Password newPassword `json:"password"`
}

func (g *gateway) changePassword(ctx context.Context, in *sent[passwordChange]) (*nothing, error) {
	return &nothing{}, g.Accounts.ChangePassword(ctx, callOf(ctx).caller, in.Body.Current, string(in.Body.Password))
}

func (g *gateway) logOut(ctx context.Context, _ *nothing) (*nothing, error) {
	return &nothing{}, g.Identity.LogOut(ctx, callOf(ctx).customer)
}
