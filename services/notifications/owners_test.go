package notifications_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/till/internal/app"
	"example.com/till/internal/shoptest"
)

// A member is a customer who has logged in and registered a webhook.
type member struct {
	shoptest.Client
	id   string
	hook hook
}

func join(t *testing.T, shop *shoptest.Shop, name string) member {
	t.Helper()
	account := fmt.Sprintf(`{"email": "%s@example.com", "password": "correct horse"}`, name)
	shop.Public.Post("auth/register", account).Is(202)
	login := shop.Public.Post("auth/login", account).Is(200)
	session := shop.Public.With("Authorization", "Bearer "+login.Text("token"))
	return member{session, login.Text("customer_id"), registerAs(t, session, "me/webhooks", `[]`, shoptest.Statuses())}
}

func openRegistration(c *app.Config) { c.Registration = "open" }

func TestAStatusEventOrWebhookNamesItsOwnerAndReachesNoOtherCustomer(t *testing.T) {
	shop := shoptest.Start(t, openRegistration)
	ada, bob := join(t, shop, "ada"), join(t, shop, "bob")
	own := register(t, shop, `[]`, shoptest.Statuses())
	parcel := ada.Place(shop.Product("0", "1", shoptest.Manual), "1")
	refused := bob.Place(shop.Product("1", "0"), "1")
	bob.Until("orders/"+refused, `{"settled": true}`)
	own.Await(7)

	for _, c := range []struct {
		member
		order string
		story []string
	}{
		{ada, parcel, purchase[:3]},
		{bob, refused, []string{"1 submitted", "2 failed", "4 failed"}},
	} {
		heard := c.hook.all(shop)
		equal(t, "their order", story(heard, c.order), c.story)
		equal(t, "messages", len(heard), len(c.story))
		named := fmt.Sprintf(`{"customer_id": %q}`, c.id)
		for _, w := range heard {
			w.Is(200, `{"data": `+named+`}`)
		}
		c.Follow("orders/"+c.order+"/updates").Next("1", named)
	}
	bob.Get("orders/"+parcel+"/updates").Refused(404, "not_found")
}

func TestOnlyItsOwnerManagesAWebhook(t *testing.T) {
	shop := shoptest.Start(t, openRegistration)
	ada, bob := join(t, shop, "ada"), join(t, shop, "bob")
	own := register(t, shop, updates, shoptest.Statuses())
	ada.Buy(shop.Product("0", "1"), "1").Is(201)
	ada.hook.all(shop)
	redeliver := "/deliveries/" + ada.Get(ada.hook.path+"/deliveries").Text("items.0.id") + "/redeliver"

	for _, path := range []string{ada.hook.path, strings.Replace(own.path, "admin", "me", 1)} {
		for _, reply := range []shoptest.Reply{
			bob.Get(path), bob.Get(path + "/deliveries"), bob.Delete(path),
			bob.Post(path+"/rotate", ""), bob.Post(path+"/enable", ""), bob.Post(path+redeliver, ""),
		} {
			reply.Refused(404, "not_found")
		}
	}
	bob.Post(bob.hook.path+redeliver, "").Refused(404, "not_found")
	equal(t, "Bob's list", bob.Get("me/webhooks").Each("url"), []string{bob.hook.URL})
	bob.Post("me/webhooks", fmt.Sprintf(`{"url": %q, "events": %s}`, bob.hook.URL, shipments)).Refused(422, "invalid_request", "events")
	bob.Get("admin/webhooks").Refused(403, "forbidden")
	for _, keyHolder := range []shoptest.Client{shop.Customer("0").Client, shop.Admin, shop.Admin.As(ada.id)} {
		keyHolder.Get("me/webhooks").Refused(403, "forbidden")
	}
	ada.Post(ada.hook.path+redeliver, "").Is(202)
	ada.hook.signed(len(purchase) + 1)
}

func TestErasureTakesACustomersWebhooksAndTheirDetailsFromWhatIsStillSent(t *testing.T) {
	shop := shoptest.Start(t, openRegistration)
	ada, own := join(t, shop, "ada"), register(t, shop, shipments, shoptest.Statuses())
	order := ada.Place(shop.Product("0", "1", shoptest.Manual), "1", `"ship_to": {"street": "1 Elm St"}`, `"reference": "gift"`)
	own.signed(1)[0].Is(200, `{"data": {"ship_to": {"street": "1 Elm St"}, "reference": "gift"}}`)
	shop.Admin.Post("admin/shipments/"+order+"/dispatch", `{"tracking_number": "TN-1"}`).Is(200)
	ada.Until("orders/"+order, `{"status": "completed"}`)
	shop.Admin.Delete("admin/customers/" + ada.id).Is(204)

	equal(t, "the endpoints left", shop.SQL("notifications", `SELECT url FROM endpoints`), []string{own.URL})
	shop.Admin.Post(own.logs(`{"status": "delivered"}`)+"/redeliver", "").Is(202)
	own.signed(2)[1].Is(200, `{"data": {"ship_to": null, "reference": null}}`)
}
