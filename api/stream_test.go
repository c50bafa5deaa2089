package api_test

import (
	"fmt"
	"testing"

	"example.com/till/internal/shoptest"
)

func TestALogIsFollowedAcrossReplicasAndResumed(t *testing.T) {
	shop := shoptest.Start(t)
	other, ada := shop.Replica(), shop.Customer("1")
	const path = "admin/services/wallet/events?type=WalletCredited"
	credited := func(amount string) string {
		return fmt.Sprintf(`{"type": "WalletCredited", "data": {"amount": %q}}`, amount)
	}
	feed := other.Admin.Follow(path)
	for _, amount := range []string{"2", "3"} {
		shop.Admin.Post("admin/customers/"+ada.ID+"/deposits", `{"amount": `+amount+`}`).Is(201)
	}
	at := shop.Admin.Get(path).Each("position")
	feed.Next(at[0], credited("1.00"))
	feed.Next(at[1], credited("2.00"))
	feed.Next(at[2], credited("3.00"))
	other.Stop()
	feed.Ends()

	shop.Admin.With("Last-Event-ID", at[1]).Follow(path+"&after="+at[0]).Next(at[2], credited("3.00"))
	shop.Admin.Follow(path+"&after="+at[0]).Next(at[1], credited("2.00"))
	shop.Admin.With("Last-Event-ID", "latest").Get(path).Refused(422, "invalid_request", "Last-Event-ID")
}

func TestAnOrderIsFollowedByItsOwnerUntilItIsSettled(t *testing.T) {
	shop := shoptest.Shared(t)
	ada, bob := shop.Customer("5"), shop.Customer("0")
	id := shop.Pending(ada, shop.Product("1", "1", shoptest.Manual), "1", `"reference": "two\n\nlines"`)
	path := "orders/" + id + "/updates"
	bob.Get(path).Refused(404, "not_found")
	shop.Admin.As(bob.ID).Get(path).Refused(404, "not_found")
	shop.Public.Get(path).Refused(401, "unauthorized")

	feed, resumed := ada.Follow(path), ada.With("Last-Event-ID", "3").Follow(path)
	feed.Next("1", `{"status": "submitted", "reference": "two\n\nlines"}`)
	feed.Next("2", `{"status": "stock_reserved"}`)
	feed.Next("3", `{"status": "shipping"}`)
	ada.Post("orders/"+id+"/cancel", "").Is(202)
	for _, f := range []*shoptest.Feed{feed, resumed, ada.With("Last-Event-ID", "3").Follow(path)} {
		f.Next("4", `{"status": "cancelling"}`)
		f.Next("5", failed("cancelled"), `{"settled": false}`)
		f.Next("6", `{"settled": false}`)
		f.Next("7", settled("cancelled"))
		f.Ends()
	}
	ada.With("Last-Event-ID", "7").Get(path).Is(204)
}

func TestACustomerHasFewStreamsAndNoneOutlivesTheirKey(t *testing.T) {
	shop := shoptest.Shared(t)
	ada := shop.Customer("5")
	id := shop.Pending(ada, shop.Product("1", "1", shoptest.Manual), "1")
	path, resuming := "orders/"+id+"/updates", ada.With("Last-Event-ID", "3")
	var feeds []*shoptest.Feed
	for range 16 {
		feeds = append(feeds, resuming.Follow(path))
	}
	ada.Get(path).Refused(503, "overloaded")
	shop.Admin.Follow(path).Next("1", `{"status": "submitted"}`)

	shop.Admin.Delete("admin/customers/" + ada.ID + "/keys/" + ada.KeyID).Is(204)
	dispatch(shop, id).Is(200)
	for _, feed := range feeds {
		feed.Ends()
	}
}
