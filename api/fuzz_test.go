package api

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

func FuzzCursors(f *testing.F) {
	for _, seed := range []string{"0", "17", "-1", "9223372036854775808", "QVU", "AA", "_w", "é/%", "orders-to-wallet.3", "a.0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		var position, again positionCursor
		if position.UnmarshalText([]byte(written)) == nil {
			if err := again.UnmarshalText([]byte(afterPosition(position.position))); err != nil || again != position || position.position < 0 {
				t.Errorf("%q gives the position %d, then %d: %v", written, position.position, again.position, err)
			}
		}
		var key keyCursor
		if key.UnmarshalText([]byte(written)) == nil && checkText(key.key) != nil {
			t.Errorf("%q gives a key that Postgres would refuse: %q", written, key.key)
		}
		if err := key.UnmarshalText([]byte(afterKey(written))); (err == nil) != (checkText(written) == nil) || err == nil && key.key != written {
			t.Errorf("the cursor after %q gives %q: %v", written, key.key, err)
		}
		var letter, same letterID
		if letter.UnmarshalText([]byte(written)) == nil && (same.UnmarshalText([]byte(letter.String())) != nil || same != letter) {
			t.Errorf("%q gives the dead letter %v, then %v", written, letter, same)
		}
	})
}

func FuzzIdempotencyKeys(f *testing.F) {
	f.Add("ada", "k", "bob", "k")
	f.Add("a", "bc", "ab", "c")
	f.Add("ada", "0198C0DE-0000-4000-8000-000000000001", "ada", "{0198c0de-0000-4000-8000-000000000001}")
	f.Fuzz(func(t *testing.T, customer, key, otherCustomer, otherKey string) {
		if key == "" || otherKey == "" || strings.ContainsRune(customer+otherCustomer, 0) { // no id has a NUL
			t.Skip()
		}
		one, other := idempotencyKey(key), idempotencyKey(otherKey)
		same := customer == otherCustomer && key == otherKey
		if got := one.movementID("deposit", customer) == other.movementID("deposit", otherCustomer); got != same {
			t.Errorf("%q of %q and %q of %q share an id: %t", key, customer, otherKey, otherCustomer, got)
		}
		id := one.orderID(uuid.Max, customer)
		if parsed, err := uuid.Parse(id); err != nil || parsed.String() != id || id != one.orderID(uuid.Max, customer) {
			t.Errorf("%q gives the order id %q", key, id)
		}
	})
}

func FuzzHeaders(f *testing.F) {
	for _, seed := range []string{"wait=10", `respond-async, WAIT = "99999999999"`, "wait=-1;", "Bearer  k ", "\x00\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, header string) {
		if wait := preferredWait([]string{header}); wait < 0 || wait > maxWait {
			t.Errorf("%q waits for %v", header, wait)
		}
		r := &http.Request{Header: http.Header{"Authorization": {header}, requestIDHeader: {header}}}
		if key := credential(r); !strings.Contains(header, key) {
			t.Errorf("%q gives the key %q", header, key)
		}
		if id := requestID(r); id == "" || len(id) > maxRequestIDLength || checkText(id) != nil || strings.ContainsAny(id, "\r\n") {
			t.Errorf("%q gives the request id %q", header, id)
		}
	})
}

func FuzzBodies(f *testing.F) {
	for _, seed := range []string{`{"lines":[{"sku":"AU","quantity":2.5e0}],"ship_to":{"b":[1e999],"a":"\u00e9"}}`, `{"lines":[{"quantity":"\ud800"}]}`, `[[[`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var order newOrder
		if readJSON(body, &order) != nil {
			return
		}
		if !jsontext.Value(body).IsValid() {
			t.Errorf("%q was accepted", body)
		}
		for _, line := range order.Lines {
			if q := line.Quantity; q.given && q.err == nil && q.value <= 0 {
				t.Errorf("%q gives the quantity %v", body, q.value)
			}
		}
	})
}
