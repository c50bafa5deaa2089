package api_test

import (
	"fmt"
	"regexp"
	"testing"

	"example.com/till/internal/app"
	"example.com/till/internal/mail/mailtest"
	"example.com/till/internal/shoptest"
)

func redemption(token, password string) string {
	return fmt.Sprintf(`{"token": %q, "password": %q}`, token, password)
}

func addressee(email string) string { return fmt.Sprintf(`{"email": %q}`, email) }

// A mailShop is an open shop with the server that gets its mail.
type mailShop struct {
	*shoptest.Shop
	*mailtest.Server
	t *testing.T
}

func startMailShop(t *testing.T) mailShop {
	server := mailtest.Start(t)
	return mailShop{shoptest.Start(t, openShop, func(c *app.Config) {
		c.SMTPURL, c.MailFrom, c.AccountURL = server.URL, "shop@shop.example", "https://shop.example/account"
	}), server, t}
}

// token waits for an address's nth mail, whose link must be for the action.
func (s mailShop) token(email string, n int, action string) string {
	s.t.Helper()
	shoptest.Eventually(s.t, func() error {
		if got := len(s.Box(email)); got < n {
			return fmt.Errorf("%s has %d mails", email, got)
		}
		return nil
	})
	link := regexp.MustCompile(`https://shop\.example/account#` + action + `=(\w+)`).FindStringSubmatch(s.Box(email)[n-1].Text)
	if link == nil {
		s.t.Fatalf("no link to %s in %+v", action, s.Box(email)[n-1])
	}
	return link[1]
}

func (s mailShop) signUp() (_ shoptest.Customer, email string) {
	email = newAddress()
	s.Public.Post("auth/register", credentials(email, password)).Is(202, `{"next": "check_mail"}`)
	s.Public.Post("auth/email/verify", redemption(s.token(email, 1, "verify"), password)).Is(204)
	return logIn(s.Shop, email, password), email
}

func TestMailedTokens(t *testing.T) {
	shop := startMailShop(t)
	for name, test := range map[string]func(*testing.T, mailShop){
		"whoever registers another's address first gains nothing": squattingGainsNothing,
		"a reset works once, and ends sessions and keys":          resetEndsEverything,
		"tokens expire, and their addresses are forgotten":        tokensExpire,
		"erasure ends a token":                                    erasureEndsTokens,
	} {
		t.Run(name, func(t *testing.T) { test(t, mailShop{shop.SeenBy(t), shop.Server, t}) })
	}
}

func squattingGainsNothing(t *testing.T, shop mailShop) {
	email := newAddress()
	shop.Public.Post("auth/register", credentials(email, "the squatter's")).Is(202)
	first := shop.token(email, 1, "verify")
	shop.Public.Post("auth/login", credentials(email, "the squatter's")).Refused(401, "unauthorized")
	equal(t, "accounts", shop.SQL("identity", `SELECT email FROM accounts WHERE email = $1`, email), nil)
	equal(t, "rows with the token", rowsWith(shop.Shop, "identity", first), nil)

	shop.Public.Post("auth/email/resend", addressee(email)).Is(202)
	second := shop.token(email, 2, "verify")
	shop.Public.Post("auth/password/reset", redemption(first, password)).Refused(422, "invalid_token", "token")
	shop.Public.Post("auth/email/verify", redemption(first, password)).Is(204)
	for _, token := range []string{first, second} {
		shop.Public.Post("auth/email/verify", redemption(token, "the squatter's")).Refused(422, "invalid_token", "token")
	}
	shop.Public.Post("auth/login", credentials(email, "the squatter's")).Refused(401, "unauthorized")
	logIn(shop.Shop, email, password).Get("me/wallet").Is(200, balance("25.00"))
}

func resetEndsEverything(t *testing.T, shop mailShop) {
	ada, email := shop.signUp()
	phone := shop.Public.WithKey(ada.Post("me/keys", `{"name": "phone"}`).Is(201).Text("key"))
	shop.Public.Post("auth/password/forgot", addressee(email)).Is(202)
	token := shop.token(email, 2, "reset")
	shop.Public.Post("auth/register", addressee(email)).Is(202)
	spare := shop.token(email, 3, "reset")
	ada.Get("me/wallet").Is(200)

	replies := shoptest.Race(3, func(int) shoptest.Reply {
		return shop.Public.Post("auth/password/reset", redemption(token, "a new one"))
	})
	equal(t, "outcomes", outcomes(replies), map[string]int{"204": 1, "422 invalid_token": 2})
	shop.Public.Post("auth/password/reset", redemption(spare, password)).Refused(422, "invalid_token")
	ada.Get("me/wallet").Refused(401, "unauthorized")
	phone.Get("me/wallet").Refused(401, "unauthorized")
	shop.Public.Post("auth/login", credentials(email, password)).Refused(401, "unauthorized")
	logIn(shop.Shop, email, "a new one").Get("me/wallet").Is(200, balance("25.00"))
}

func tokensExpire(t *testing.T, shop mailShop) {
	email := newAddress()
	shop.Public.Post("auth/register", addressee(email)).Is(202)
	token := shop.token(email, 1, "verify")
	shop.SQL("identity", `UPDATE mail_tokens SET expires_at = expires_at - interval '1 hour' WHERE email = $1`, email)
	shop.Public.Post("auth/email/verify", redemption(token, password)).Refused(422, "invalid_token")
	shoptest.Eventually(t, func() error {
		if left := rowsWith(shop.Shop, "identity", email); len(left) > 0 {
			return fmt.Errorf("%s is left", left)
		}
		return nil
	})
}

func erasureEndsTokens(t *testing.T, shop mailShop) {
	ada, email := shop.signUp()
	shop.Public.Post("auth/password/forgot", addressee(email)).Is(202)
	token := shop.token(email, 2, "reset")
	shop.Admin.Delete("admin/customers/" + ada.ID).Is(204)
	shop.Public.Post("auth/password/reset", redemption(token, password)).Refused(422, "invalid_token")
	equal(t, "rows with the address", rowsWith(shop.Shop, "identity", email), nil)
}

func TestOnlyTheMailboxLearnsWhetherItIsRegisteredAndItCannotBeFlooded(t *testing.T) {
	shop := startMailShop(t)
	_, known := shop.signUp()
	stranger, flooded := newAddress(), newAddress()
	sameAnswer(t, shop.Shop, "auth/password/forgot", addressee(known), addressee(stranger)).Is(202)
	sameAnswer(t, shop.Shop, "auth/register", addressee(known), addressee(mailtest.Unknown+stranger)).Is(202)
	for n := range 8 {
		shop.Public.Post("auth/email/resend", addressee(flooded)).Is(202)
		shop.token(flooded, min(n+1, 5), "verify")
	}
	shop.Stop() // which first sends what waits
	equal(t, "mails", []int{len(shop.Box(known)), len(shop.Box(stranger)), len(shop.Box(flooded))}, []int{3, 0, 5})
	equal(t, "rows with an address that got no mail", rowsWith(shop.Shop, "identity", stranger), nil)
}
