package api_test

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
)

func streamPath(service, stream string) string {
	return "admin/services/" + service + "/streams/" + url.PathEscape(stream)
}

// everyPage follows a list to its end, and returns the fields of each item, joined by spaces.
func everyPage(c shoptest.Client, path string, fields ...string) (all []string) {
	for page := c.Get(path); ; page = c.Get(path + "&after=" + page.Text("next")) {
		if all = append(all, fieldsOf(page.Is(200), fields...)...); page.Text("next") == "" {
			return all
		}
	}
}

func fieldsOf(list shoptest.Reply, fields ...string) []string {
	rows := list.Each(fields[0])
	for _, field := range fields[1:] {
		for i, text := range list.Each(field) {
			rows[i] += " " + text
		}
	}
	return rows
}

func shifted(t *testing.T, instant string, by time.Duration) string {
	t.Helper()
	at, err := time.Parse(time.RFC3339, instant)
	if err != nil {
		t.Fatal(err)
	}
	return at.Add(by).Format(time.RFC3339Nano)
}

func TestAStreamOfAnyNameIsListedReadAndFoldedAsOfAnyMoment(t *testing.T) {
	shop := shoptest.Shared(t)
	admin, common := shop.Admin, shop.Customer("0").ID
	odd := []string{"", " b", "%2F", "%_", "'\"\\", "+&=", "-1", "/../x", "/state", "?#", "é🙂"}
	var listed []string
	for _, suffix := range odd {
		id := common + suffix
		customer, stream := "admin/customers/"+url.PathEscape(id), streamPath("wallet", "wallet-"+id)
		admin.Put(customer, `{"name": "Ada"}`)
		for _, amount := range []string{"1", "2", "4"} {
			admin.With("X-Request-Id", "top-up").Post(customer+"/deposits", `{"amount": `+amount+`}`).Is(201)
		}
		listed = append(listed, "wallet-"+id+" 3")
		equal(t, "events", everyPage(admin, stream+"?limit=2", "version", "type", "data.amount", "metadata.request_id"),
			[]string{"1 WalletCredited 1.00 top-up", "2 WalletCredited 2.00 top-up", "3 WalletCredited 4.00 top-up"})

		second := admin.Get(stream).Text("items.1.recorded_at")
		for query, want := range map[string]string{
			"": "7.00", "version=1": "1.00", "version=3": "7.00", "at=" + second: "3.00", "at=" + shifted(t, second, -1): "1.00",
			"version=1&at=" + second: "1.00", "at=2999-01-01T00:00:00Z": "7.00", "at=2001-01-01T00:00:00Z": "0.00",
		} {
			admin.Get(stream+"/state?"+query).Is(200, fmt.Sprintf(`{"stream": %q, "state": {"balance": %q}}`, "wallet-"+id, want))
		}
		admin.As(id).Get("me/wallet?at="+second).Is(200, balance("3.00"))
	}
	streams := "admin/services/wallet/streams?limit=3&prefix=wallet-" + common
	equal(t, "streams", everyPage(admin, streams, "stream", "version"), listed)
	equal(t, "streams with a wildcard", everyPage(admin, streams+"%25", "stream", "version"), listed[2:4])
}

func TestEveryKindOfStreamShowsItsState(t *testing.T) {
	shop := shoptest.Shared(t)
	sku, ada := shop.Product("2", "10", `"max_per_customer": 5`), shop.Customer("10")
	id := ada.Buy(sku, "3").Is(201, completed).Text("id")
	ada.Until("me/holdings", `{"items": [{"quantity": "3"}]}`)
	ada.Post("me/holdings/"+sku+"/consume", `{"quantity": 1}`).Is(201)
	shop.Admin.Post("admin/customers/"+ada.ID+"/withdrawals", `{"amount": 1}`).Is(201)
	shop.Admin.Post("admin/products/"+sku+"/write-offs", `{"quantity": 1}`).Is(201)
	shop.Admin.Get(streamPath("orders", "order-"+id)+"/state?version=2").Is(200, `{"version": 2, "state": {"status": "stock_reserved"}}`)
	for _, service := range logs {
		for _, stream := range shop.SQL(service, `SELECT min(stream) FROM events GROUP BY split_part(stream, '-', 1)`) {
			state := shop.Admin.Get(streamPath(service, stream) + "/state").Is(200)
			if regexp.MustCompile(`"state":\{\}|"[A-Z]\w*":`).MatchString(state.Body) {
				t.Errorf("%v\nwant a state with snake_case names", state)
			}
		}
	}
}

func TestInspectionSaysWhatIsWrongWithAQuestion(t *testing.T) {
	shop := shoptest.Shared(t)
	ada := shop.Customer("1")
	purse := streamPath("wallet", "wallet-"+ada.ID)
	for _, path := range []string{
		"admin/services/identity/streams", "admin/services/bank/events", purse + "x", purse[:len(purse)-1], purse + "x/state",
		purse + "/state?version=2", "admin/orders/" + noOrder + "/timeline",
	} {
		shop.Admin.Get(path).Refused(404, "not_found")
	}
	for path, field := range map[string]string{
		purse + "/state?version=0": "version", purse + "/state?at=noon": "at", purse + "?after=-1": "after", purse + "%00": "stream",
		"admin/services/wallet/events?type=%00": "type", "admin/services/wallet/events?prefix=%ff": "prefix",
	} {
		shop.Admin.Get(path).Refused(422, "invalid_request", field)
	}
	shop.Admin.Get(purse+"?after=9223372036854775807").Is(200, `{"items": [], "next": null}`)
	shop.Admin.Get("admin/services/wallet/events?after=9223372036854775807").Is(200, `{"items": [], "next": null}`)
	ada.Get(purse).Refused(403, "forbidden")
}

func TestTheLogIsFilteredAndPagedTheSameFromMemoryAndFromDisk(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("1", "9"), shop.Customer("5")
	shoptest.Race(8, func(int) shoptest.Reply { return ada.Buy(sku, "1") })
	shop.Drain("orders-to-wallet")
	for _, admin := range []shoptest.Client{shop.Admin, shop.Replica().Admin} {
		for _, c := range []struct{ filter, where string }{
			{"type=PaymentFailed", `type = 'PaymentFailed'`},
			{"type=PaymentFailed,WalletDebited", `type IN ('PaymentFailed', 'WalletDebited')`},
			{"type=PaymentFailed&type=WalletDebited&prefix=wallet-", `type = 'WalletDebited'`},
			{"prefix=payment-", `stream LIKE 'payment-%'`},
			{"prefix=%25", `false`},
			{"", `true`},
		} {
			equal(t, c.filter, everyPage(admin, "admin/services/wallet/events?limit=3&"+c.filter, "position", "hash"),
				shop.SQL("wallet", `SELECT position || ' ' || encode(hash, 'hex') FROM events WHERE `+c.where+` ORDER BY position`))
		}
	}
}

func TestATimelineHasAllOfAnOrdersEventsEachAfterItsCause(t *testing.T) {
	shop := shoptest.Shared(t)
	potion, parcel, ada := shop.Product("1", "99", `"max_per_customer": 50`), shop.Product("1", "9", shoptest.Manual), shop.Customer("20")
	bought := shoptest.Race(5, func(int) shoptest.Reply { return ada.Buy(potion, "1") })
	sent, refunded := shop.Pending(ada, parcel, "1"), shop.Pending(ada, parcel, "1")
	dispatch(shop, sent).Is(200)
	shop.Admin.Post("admin/shipments/"+refunded+"/fail", `{"reason": "lost"}`).Is(200)
	for id, last := range map[string][]string{
		bought[2].Text("id"):             {"HoldingCredited", "StockCommitted", "InvoiceIssued", "AllowanceUsed", "WalletDebited"},
		ada.Buy(potion, "30").Text("id"): {"PaymentFailed", "StockFreed", "ReleaseConfirmed", "RefundConfirmed"},
		sent:                             {"ShipmentQueued", "ShipmentDispatched", "PaymentCaptured", "StockCommitted", "InvoiceIssued"},
		refunded:                         {"ShipmentFailed", "WalletCredited", "ReleaseConfirmed", "RefundConfirmed"},
	} {
		var timeline shoptest.Reply
		shoptest.Eventually(t, func() error {
			timeline = shop.Admin.Get("admin/orders/" + strings.ToUpper(id) + "/timeline").Is(200)
			if slices.ContainsFunc(last, func(want string) bool { return !slices.Contains(timeline.Each("type"), want) }) {
				return fmt.Errorf("got %v, want %v among them", timeline.Each("type"), last)
			}
			return nil
		})
		var stored []string
		for _, service := range logs {
			stored = append(stored, shop.SQL(service, `SELECT $1 || ' ' || position FROM events WHERE correlation_id = $2`, service, id)...)
		}
		told := fieldsOf(timeline, "service", "position")
		equal(t, "events", slices.Sorted(slices.Values(told)), slices.Sorted(slices.Values(stored)))
		for i, cause := range timeline.Each("metadata.causation_id") {
			if cause != "" && !slices.Contains(told[:i], strings.Replace(cause, ":", " ", 1)) {
				t.Errorf("%s comes before its cause %s in %v", told[i], cause, told)
			}
		}
	}
}
