package wire_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
	"example.com/till/internal/broker"
	"example.com/till/internal/broker/wire"
	"example.com/till/internal/broker/wire/wiretest"
)

var order = wiretest.Order(1)

// body is an object that names the order, as a .NET or Java service might write it.
func body(fields string) []byte {
	return []byte(`{"extra": {"order_id": [1]}, "orderId": "` + strings.ToUpper(order) + `"` + fields + `}`)
}

const (
	release = `, "customerId": "c1", "lines": `
	line    = `{"sku": "AU", "name": "", "quantity": 2.50, "unitPrice": "8e1", "total": 200, "listPrice": null}`
	charge  = `, "customerId": "c1", "deadline": "2030-03-04T06:06:07.1234560+01:00", "amount": `
)

func TestAnOutsideBodyIsReadAsTheEventThatItStandsFor(t *testing.T) {
	for fields, want := range map[string]events.Event{
		``:                                   events.StockReserved{Order: order},
		`, "reason": "the van broke down"`:   events.ShipmentFailed{Order: order},
		`, "trackingNumber": "T\u002d1"`:     events.ShipmentDispatched{Order: order, TrackingNumber: "T-1"},
		`, "reason": "insufficient_funds"`:   events.PaymentFailed{Order: order, Reason: events.InsufficientFunds},
		`, "amount": 999999999999.99`:        events.PaymentProcessed{Order: order, Amount: 999999999999_99},
		`, "amount": "12.5000"`:              events.PaymentRefunded{Order: order, Amount: 12_50},
		`, "reason":"out_of_stock","sku":""`: events.StockReservationFailed{Order: order, Reason: events.OutOfStock},
		charge + `0`:                         events.PaymentRequested{Order: order, Customer: "c1", Deadline: wiretest.Instant},
		release + `[` + line + `]`: events.ReleaseRequested{Order: order, Customer: "c1", Lines: []events.Line{
			{SKU: "AU", Quantity: 5 * value.Unit / 2, UnitPrice: 80_0000, Total: 200_00},
		}},
	} {
		read, err := wire.Read(want.EventType(), body(fields))
		wiretest.Must(t, err)
		got, err := wire.Stored(read)
		wiretest.Must(t, err)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || read.Position != 0 || read.Metadata.CorrelationID != order {
			t.Errorf("%s is read as %+v (-want +got):\n%s", fields, read, diff)
		}
	}
}

func TestABadBodyIsRefusedWithItsCause(t *testing.T) {
	for _, bad := range []struct {
		eventType string
		body      []byte
		cause     string
	}{
		{"Unheard", body(``), "no type of Till's"},
		{"StockReserved", []byte(`null`), "orderId is missing"},
		{"StockReserved", []byte(`[]`), "must be a JSON object"},
		{"StockReserved", []byte(`{"order_id": "` + order + `"}`), "orderId is missing"},
		{"StockReserved", []byte(`{"orderId": 7}`), "orderId must be a string"},
		{"StockReserved", []byte(`{"orderId": "{` + order + `}"}`), "orderId must be a UUID"},
		{"StockReserved", body(`, "orderId": "` + wiretest.Order(2) + `"`), "duplicate"},
		{"PaymentRequested", body(charge + `null`), "amount is missing"},
		{"PaymentRequested", body(charge + `-1`), "amount must not be negative"},
		{"PaymentRequested", body(charge + `0.001`), "amount must have at most 2 decimal places"},
		{"PaymentRequested", body(charge + `"1,5"`), "amount must be a decimal"},
		{"PaymentRequested", body(charge + `true`), "amount must be a decimal"},
		{"PaymentRequested", body(charge + `1e12`), "amount must be below"},
		{"PaymentRequested", body(`, "customerId": "c1", "amount": 1, "deadline": "soon"`), "deadline must be a time"},
		{"PaymentFailed", body(``), "reason is missing"},
		{"PaymentFailed", body(`, "reason": "forced"`), "reason must be one of"},
		{"RefundRequested", body(`, "customerId": " c1"`), "customerId must not begin"},
		{"ShipmentDispatched", body(`, "trackingNumber": ""`), "trackingNumber is missing"},
		{"ShipmentDispatched", body(`, "trackingNumber": "\u0000"`), "NUL"},
		{"ShipmentDispatched", body(`, "trackingNumber": "` + strings.Repeat("é", 201) + `"`), "at most 200"},
		{"ShipmentDispatched", body(`, "trackingNumber": "T", "manual": "yes"`), "manual must be true or false"},
		{"GoodsReturned", body(`, "id": "r", "customerId": "c1", "sequence": 0`), "sequence must be a whole number"},
		{"ReleaseRequested", body(release + `[]`), "lines is missing"},
		{"ReleaseRequested", body(release + `[` + line + `,` + line + `]`), `lines [1] repeats the sku "AU"`},
		{"ReleaseRequested", body(release + `[` + strings.Replace(line, "2.50", "0", 1) + `]`), "lines [0] quantity must be above 0"},
		{"ReleaseRequested", body(release + `[` + strings.Repeat("{},", 2000) + `{}]`), "at most 2000"},
		{"ShipmentRequested", body(charge + `1, "parcel": [{}]`), "parcel [0] sku is missing"},
	} {
		if got, err := wire.Read(bad.eventType, bad.body); err == nil || !strings.Contains(err.Error(), bad.cause) {
			t.Errorf("%.200s gives %s and the error %v, want one with %q", bad.body, got.Data, err, bad.cause)
		}
	}
}

func TestAMessageIDDependsOnLogPositionHashAndType(t *testing.T) {
	event := wiretest.Refunds(t, 1, 1)[0]
	otherLog, later, restored := event, event, event
	otherLog.Source = "wallet"
	later.Position++
	restored.Hash[31]++
	ids := map[string]bool{wire.MessageID(event, "B"): true}
	for _, e := range []broker.Event{event, event, otherLog, later, restored} {
		ids[wire.MessageID(e, "A")] = true
	}
	if len(ids) != 5 {
		t.Errorf("there are %d ids, want 5", len(ids))
	}
}
