package shoptest_test

import (
	"os"
	"testing"

	"example.com/till/internal/shoptest"
)

func TestMain(m *testing.M) { os.Exit(shoptest.Main(m)) }

func TestHeldRelayDeliversOnlyOnceReleased(t *testing.T) {
	shop := shoptest.Start(t)
	sku, ada := shop.Product("2.50", "10"), shop.Customer("100")
	release := shop.Hold("orders-to-wallet")
	id := ada.Place(sku, "2")
	ada.With("Prefer", "wait=1").Get("orders/"+id).Is(200, `{"status": "stock_reserved"}`)
	release()
	ada.Until("orders/"+id, `{"status": "completed", "total": "5.00"}`)
}

func TestRepliesMatchOnlyWhatTheyHold(t *testing.T) {
	reply := shoptest.Reply{Status: 200, Body: `{"a": "1", "b": [{"c": 2, "d": 3}, null], "e": null}`}
	for want, matches := range map[string]bool{
		`{}`: true, `{"a": "1", "e": null}`: true, `{"b": [{"c": 2}, null]}`: true,
		`{"a": 1}`: false, `{"f": null}`: false, `{"b": [{"c": 2}]}`: false, `{"b": [null, {}]}`: false, `{"e": {}}`: false, `{"a": `: false,
	} {
		if err := reply.Check(200, want); (err == nil) != matches {
			t.Errorf("%s: got %v, want a match: %t", want, err, matches)
		}
	}
	if reply.Check(201) == nil {
		t.Error("another status matches")
	}
}
