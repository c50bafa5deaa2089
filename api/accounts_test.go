package api_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"example.com/till/internal/app"
	"example.com/till/internal/shoptest"
)

const password = "correct horse"

func openShop(c *app.Config) { c.Registration, c.WelcomeCredit = "open", 25_00 }

func newAddress() string { return strings.ToLower(rand.Text()[:10]) + "@shop.example" }

func credentials(email, password string) string {
	return fmt.Sprintf(`{"email": %q, "password": %q}`, email, password)
}

// logIn returns a client with the session's token, which is also its Key.
func logIn(shop *shoptest.Shop, email, password string) shoptest.Customer {
	session := shop.Public.Post("auth/login", credentials(email, password)).Is(200)
	token := session.Text("token")
	return shoptest.Customer{Client: shop.Public.With("Authorization", "Bearer "+token), ID: session.Text("customer_id"), Key: token}
}

// signUp registers in a shop without mail.
func signUp(shop *shoptest.Shop) (_ shoptest.Customer, email string) {
	email = newAddress()
	shop.Public.Post("auth/register", credentials(email, password)).Is(202, `{"next": "login"}`)
	return logIn(shop, email, password), email
}

// sameAnswer compares all that a caller sees, and returns one of the two.
func sameAnswer(t *testing.T, shop *shoptest.Shop, path, body, otherBody string) shoptest.Reply {
	t.Helper()
	client := shop.Public.With("X-Request-Id", "same")
	one, other := client.Post(path, body), client.Post(path, otherBody)
	one.Header.Del("Date")
	other.Header.Del("Date")
	equal(t, path, []any{one.Status, one.Header, one.Body}, []any{other.Status, other.Header, other.Body})
	return one
}

func TestByDefaultRegistrationIsClosedAndMailRoutesSayWhatIsMissing(t *testing.T) {
	public := shoptest.Shared(t).Public
	public.Post("auth/register", credentials(newAddress(), password)).Refused(403, "registration_closed")
	public.Post("auth/password/forgot", `{"email": "ada@shop.example"}`).Refused(501, "mail_not_configured")
	public.Post("auth/password/reset", redemption("x", password)).Refused(501, "mail_not_configured")
	public.Post("auth/email/verify", redemption("x", password)).Refused(501, "mail_not_configured")
	public.Post("auth/login", strings.Repeat(" ", 1<<20+1)).Refused(413, "body_too_large")
}

func TestAccounts(t *testing.T) {
	shop := shoptest.Start(t, openShop)
	replica := shop.Replica()
	for name, test := range map[string]func(t *testing.T, shop, replica *shoptest.Shop){
		"no answer tells whether an address is registered":    noAnswerTells,
		"bad addresses and passwords are named":               badCredentialsAreNamed,
		"racing registrations make one account and one gift":  registrationsRace,
		"only a session manages keys":                         onlySessionsManageKeys,
		"only a current token of ours is a session":           onlyCurrentTokensCount,
		"logout and a new password apply on every replica":    sessionsEndEverywhere,
		"erasure leaves nothing of an account, and the books": accountIsErased,
	} {
		t.Run(name, func(t *testing.T) { test(t, shop.SeenBy(t), replica.SeenBy(t)) })
	}
}

func noAnswerTells(t *testing.T, shop, _ *shoptest.Shop) {
	ada, email := signUp(shop)
	sameAnswer(t, shop, "auth/register", credentials(email, "another one"), credentials(newAddress(), "another one")).Is(202)
	sameAnswer(t, shop, "auth/login", credentials(email, "another one"), credentials(newAddress(), "another one")).Refused(401, "unauthorized")
	equal(t, "customer", logIn(shop, " "+strings.ToUpper(email), password).ID, ada.ID)
	equal(t, "rows with the password", rowsWith(shop, "identity", password), nil)
}

func badCredentialsAreNamed(_ *testing.T, shop, _ *shoptest.Shop) {
	for _, email := range []string{
		"", "ada", "Ada <ada@shop.example>", "a@shop.example, b@shop.example", "a@shop.example\r\nBcc: b@shop.example",
		`"a b"@shop.example`, "a\u2028@shop.example", strings.Repeat("a", 250) + "@shop.example",
	} {
		shop.Public.Post("auth/register", credentials(email, password)).Refused(422, "invalid_request", "email")
	}
	for _, body := range []string{credentials(newAddress(), "short"), credentials(newAddress(), strings.Repeat("x", 257)), `{"email": "a@shop.example"}`} {
		shop.Public.Post("auth/register", body).Refused(422, "invalid_request", "password")
	}
}

func registrationsRace(t *testing.T, shop, replica *shoptest.Shop) {
	email, shops := newAddress(), []*shoptest.Shop{shop, replica}
	for _, want := range []struct{ path, outcome string }{{"auth/register", "202"}, {"auth/login", "200"}} {
		replies := shoptest.Race(4, func(i int) shoptest.Reply { return shops[i%2].Public.Post(want.path, credentials(email, password)) })
		equal(t, want.path, outcomes(replies), map[string]int{want.outcome: 4})
	}
	logIn(shop, email, password).Get("me/ledger").Is(200, `{"items": [{"kind": "deposit", "amount": "25.00"}]}`)
}

func onlySessionsManageKeys(t *testing.T, shop, _ *shoptest.Shop) {
	ada, _ := signUp(shop)
	bob, key := shop.Customer("0"), ada.Post("me/keys", `{"name": "phone"}`).Is(201)
	phone := shop.Public.WithKey(key.Text("key"))
	phone.Buy(shop.Product("5", "1"), "1").Is(201, completed)
	ada.Get("me/wallet").Is(200, balance("20.00"))
	for _, client := range []shoptest.Client{phone, shop.Admin.As(ada.ID), ada.As(bob.ID)} {
		client.Post("me/keys", `{"name": "more"}`).Refused(403, "forbidden")
	}
	ada.Get("admin/keys").Refused(403, "forbidden")
	ada.Post("me/keys", `{"name": "fast", "rate_limit": 1000}`).Refused(422, "invalid_request", "rate_limit")
	ada.Delete("me/keys/"+bob.KeyID).Refused(404, "not_found")
	ada.Get("me/keys").Is(200, `{"items": [{"name": "phone"}]}`)
	ada.Delete("me/keys/" + key.Text("id")).Is(204)
	phone.Get("me/wallet").Refused(401, "unauthorized")
	many := shoptest.Race(24, func(int) shoptest.Reply { return ada.Post("me/keys", `{"name": "many"}`) })
	equal(t, "outcomes", outcomes(many), map[string]int{"201": 20, "409 too_many_keys": 4})
}

func onlyCurrentTokensCount(t *testing.T, shop, _ *shoptest.Shop) {
	ada, _ := signUp(shop)
	ours, soon := []byte(shop.SQL("identity", `SELECT secret FROM session_secret`)[0]), time.Now().Add(time.Hour).Unix()
	for _, c := range []struct {
		method jwt.SigningMethod
		secret any
		claims jwt.MapClaims
		status int
	}{
		{jwt.SigningMethodHS256, ours, jwt.MapClaims{"sub": ada.ID, "epoch": 1, "exp": soon}, 200},
		{jwt.SigningMethodHS256, ours, jwt.MapClaims{"sub": ada.ID, "epoch": 1, "exp": time.Now().Unix() - 1}, 401},
		{jwt.SigningMethodHS256, ours, jwt.MapClaims{"sub": ada.ID, "epoch": 1}, 401},
		{jwt.SigningMethodHS256, ours, jwt.MapClaims{"exp": soon}, 401},
		{jwt.SigningMethodHS256, []byte("another shop's"), jwt.MapClaims{"sub": ada.ID, "epoch": 1, "exp": soon}, 401},
		{jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, jwt.MapClaims{"sub": ada.ID, "epoch": 1, "exp": soon}, 401},
	} {
		token, err := jwt.NewWithClaims(c.method, c.claims).SignedString(c.secret)
		if err != nil {
			t.Fatal(err)
		}
		shop.Public.WithKey(token).Get("me/wallet").Is(c.status)
	}
}

func sessionsEndEverywhere(_ *testing.T, shop, replica *shoptest.Shop) {
	ada, email := signUp(shop)
	phone := replica.Public.WithKey(ada.Post("me/keys", `{"name": "phone"}`).Text("key"))
	ada.On(replica).Get("me/wallet").Is(200)
	ada.Post("auth/logout", "").Is(204)
	ada.On(replica).Get("me/wallet").Refused(401, "unauthorized")
	phone.Get("me/wallet").Is(200)

	ada = logIn(shop, email, password)
	ada.Post("auth/password/change", `{"current_password": "a guess", "password": "a new one"}`).Refused(422, "invalid_request", "current_password")
	ada.Post("auth/password/change", `{"current_password": "`+password+`", "password": "a new one"}`).Is(204)
	ada.On(replica).Get("me/wallet").Refused(401, "unauthorized")
	phone.Get("me/wallet").Refused(401, "unauthorized")
	logIn(replica, email, "a new one")
}

func accountIsErased(t *testing.T, shop, replica *shoptest.Shop) {
	ada, email := signUp(shop)
	order := ada.Buy(shop.Product("5", "1"), "1").Is(201, completed).Text("id")
	ada.Until("orders/"+order+"/invoice", `{}`)
	shop.Admin.Get("admin/customers/"+ada.ID).Is(200, `{"email": "`+email+`"}`)
	shop.Admin.Delete("admin/customers/" + ada.ID).Is(204)
	ada.On(replica).Get("me/wallet").Refused(401, "unauthorized")
	shop.Public.Post("auth/login", credentials(email, password)).Refused(401, "unauthorized")
	for service := range shop.Config.ByService() {
		equal(t, "rows in "+service, rowsWith(shop, service, email), nil)
	}
	shop.Admin.Get("admin/audit").Is(200, `{"ok": true}`)
	for _, log := range shop.App.Logs {
		if _, err := log.Verify(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

func TestWelcomeCreditOutlastsAnOutageAndACrashAndComesOnce(t *testing.T) {
	shop := shoptest.Start(t, openShop)
	up := shop.Down("wallet")
	ada, _ := signUp(shop)
	shop.Stop()
	up()
	next := shop.Replica(func(c *app.Config) { c.WelcomeCredit = 1 })
	ada.On(next).Until("me/wallet", balance("25.00"))

	paid := func() error {
		if owed := next.SQL("identity", `SELECT welcome_owed FROM accounts`); owed[0] != "0" {
			return fmt.Errorf("%s is owed", owed)
		}
		return nil
	}
	shoptest.Eventually(t, paid)
	next.SQL("identity", `UPDATE accounts SET welcome_owed = 2500`) // as after a crash just after the deposit
	shoptest.Eventually(t, paid)
	ada.On(next).Get("me/ledger").Is(200, `{"items": [{"amount": "25.00"}]}`)
}
