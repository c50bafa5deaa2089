package notifications_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

func TestASecretIsShownOnlyOnce(t *testing.T) {
	shop := shoptest.Shared(t)
	h := register(t, shop, `[]`, shoptest.Statuses())
	shown := shop.Admin.Get(h.path).Is(200, `{"events": ["order.updated", "shipment.requested"], "disabled": false}`)
	listed := shop.Admin.Get("admin/webhooks").Is(200, `{"items": [`+shown.Body+`]}`)
	equal(t, "the secret shows", strings.Contains(shown.Body+listed.Body, "whsec_"), false)
	shop.Admin.Delete(h.path).Is(204)
	shop.Admin.Get(h.path+"/deliveries").Refused(404, "not_found")
}

func TestABadEndpointIsRefusedByItsField(t *testing.T) {
	shop := shoptest.Shared(t)
	shop.Admin.Post("admin/webhooks", `{"url": "localhost/hooks"}`).Refused(422, "invalid_request", "url")
	shop.Admin.Post("admin/webhooks", `{"url": "http://127.0.0.1/\u0000"}`).Refused(422, "invalid_request", "url")
	receiver := shoptest.Receive(t, shoptest.Statuses())
	shop.Admin.Post("admin/webhooks", fmt.Sprintf(`{"url": %q, "events": ["order.paid"]}`, receiver.URL)).Refused(422, "invalid_request", "events")
}

func TestRacingRegistrationsKeepToTheLimit(t *testing.T) {
	shop, receiver := shoptest.Shared(t), shoptest.Receive(t, shoptest.Statuses())
	made := 0
	for _, reply := range shoptest.Race(15, func(int) shoptest.Reply {
		return shop.Admin.Post("admin/webhooks", fmt.Sprintf(`{"url": %q}`, receiver.URL))
	}) {
		if reply.Status != 201 {
			reply.Refused(422, "too_many_webhooks")
			continue
		}
		made++
		shop.Admin.Delete("admin/webhooks/" + reply.Text("id")).Is(204)
	}
	equal(t, "endpoints", made, 10)
}

func TestTheDeliveryLogIsPagedNewestFirst(t *testing.T) {
	shop := shoptest.Shared(t)
	h := register(t, shop, updates, shoptest.Statuses())
	register(t, shop, updates, shoptest.Statuses())
	shop.Customer("1").Buy(shop.Product("1", "1"), "1").Is(201)
	h.all(shop)
	first := shop.Admin.Get(h.path + "/deliveries?limit=3&status=delivered").Is(200)
	equal(t, "the first page", first.Each("version"), []string{"4", "3", "2"})
	shop.Admin.Get(h.path+"/deliveries?after="+first.Text("next")).Is(200, `{"items": [{"version": 1}], "next": null}`)
}
