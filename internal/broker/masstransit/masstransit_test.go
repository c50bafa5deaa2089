package masstransit_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/google/go-cmp/cmp"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
	"example.com/till/internal/broker"
	"example.com/till/internal/broker/brokertest"
	"example.com/till/internal/broker/masstransit"
	"example.com/till/internal/broker/wire/wiretest"
)

var update = flag.Bool("update", false, "rewrite testdata/messages.golden")

var (
	order = wiretest.Order(1)
	when  = wiretest.Instant
	gold  = events.Line{
		SKU: "A_U", Name: `Gold "fine_grain": <é>`, Quantity: 2_5000, UnitPrice: 80_0000, ListPrice: new(value.Price(80_1234)),
		Total: 200_00, Step: 5000, Untracked: true, MaxPerCustomer: 10 * value.Unit,
	}
	mug   = events.Line{SKU: "MUG", Name: "Mug", Quantity: value.Unit, UnitPrice: 5_0000, Total: 5_00, Manual: true}
	mugs  = []events.Line{mug}
	items = []events.Item{{SKU: "A_U", Quantity: 2_5000, Untracked: true, Limited: true}}
)

var samples = []events.Event{
	events.OrderSubmitted{
		Order: order, Customer: "c1", Lines: []events.Line{gold, mug}, Total: 205_00, MaxTotal: new(value.Amount(300_00)),
		PlacedAt: when, Request: "r1", Deadline: when,
	},
	events.PaymentRequested{Order: order, Customer: "c1", Amount: 205_00, Deadline: when},
	events.ShipmentRequested{Order: order, Customer: "c1", Parcel: mugs, Deadline: when},
	events.CancellationRequested{Order: order, Customer: "c1", Reason: events.TimedOut},
	events.OrderCompleted{Order: order, Customer: "c1", Lines: []events.Line{gold, mug}, Total: 205_00, TrackingNumber: "T1"},
	events.OrderCompleted{Order: order, Customer: "c1", Lines: mugs, Total: 5_00, TrackingNumber: "T1"},
	events.OrderFailed{Order: order, Customer: "c1", Reason: events.OutOfStock, SKU: "MUG", Lines: mugs},
	events.OrderFailed{Order: order, Customer: "c1", Reason: events.Forced, Lines: mugs},
	events.ReleaseRequested{Order: order, Customer: "c1", Lines: mugs},
	events.RefundRequested{Order: order, Customer: "c1"},
	events.StockReserved{Order: order, Items: items},
	events.StockReservationFailed{Order: order, Reason: events.PurchaseLimit, SKU: "MUG"},
	events.StockReleased{Order: order, Items: items},
	events.PaymentProcessed{Order: order, Customer: "c1", Amount: 205_00},
	events.PaymentFailed{Order: order, Reason: events.InsufficientFunds},
	events.PaymentRefunded{Order: order, Customer: "c1", Amount: 205_00},
	events.PaymentVoided{Order: order},
	events.GoodsReturned{
		ID: "return 1", Order: order, Customer: "c1", Sequence: 1, Amount: 5_00, Restock: true,
		Lines: []events.ReturnedLine{{SKU: "MUG", Quantity: value.Unit, Total: 5_00, Manual: true}},
	},
	events.HoldingSold{ID: "sale 1", Customer: "c1", SKU: "A_U", Quantity: value.Unit, UnitPrice: 70_0000, Proceeds: 70_00, Held: 1_5000, Balance: 70_00},
	events.ShipmentDispatched{Order: order, Customer: "c1", TrackingNumber: "T1", Manual: true},
	events.ShipmentFailed{Order: order, Customer: "c1"},
	events.ShipmentCancelled{Order: order, Customer: "c1"},
}

func format(t *testing.T) *masstransit.Format {
	f, err := masstransit.New("Shop.Contracts", brokertest.Routes)
	wiretest.Must(t, err)
	return f
}

// encode returns the event as it is stored, one service that hears it, and its messages.
func encode(t *testing.T, event events.Event) (stored broker.Event, consumer string, messages []*message.Message) {
	t.Helper()
	route := brokertest.Routes[slices.IndexFunc(brokertest.Routes, func(r broker.Route) bool { return slices.Contains(r.Types, event.EventType()) })]
	stored = wiretest.Stored(t, route.Source, 7, event)
	messages, err := format(t).Encode(stored)
	wiretest.Must(t, err)
	return stored, route.Consumer, messages
}

func TestTheMessagesAreThoseOfTheContract(t *testing.T) {
	var got bytes.Buffer
	for _, event := range samples {
		fmt.Fprintf(&got, "# %s\n", event.EventType())
		_, _, messages := encode(t, event)
		for _, msg := range messages {
			fmt.Fprintf(&got, "%s\n%s\n", msg.Metadata.Get(masstransit.TypeKey), msg.Payload)
		}
	}
	const golden = "testdata/messages.golden"
	if *update {
		wiretest.Must(t, os.WriteFile(golden, got.Bytes(), 0o644))
	}
	want, err := os.ReadFile(golden)
	wiretest.Must(t, err)
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("outside services would see a change (-want +got):\n%s", diff)
	}
	for _, name := range format(t).Types() {
		if !strings.Contains(got.String(), name+"\n") {
			t.Errorf("no sample is published as %s", name)
		}
	}
}

func TestAnEventSurvivesWithOrWithoutTillsHeaders(t *testing.T) {
	for _, event := range samples {
		stored, consumer, messages := encode(t, event)
		bare, _, _ := bytes.Cut(messages[0].Payload, []byte(`,"sentTime"`))
		for position, payload := range map[int64][]byte{7: messages[0].Payload, 0: slices.Concat(bare, []byte("}"))} {
			got, err := format(t).Decode(consumer, message.NewMessage("", payload))
			if err != nil || !bytes.Equal(got.Data, stored.Data) || got.Source != stored.Source || got.Position != position {
				t.Errorf("%s\nis read as %s at %s:%d, with the error %v", payload, got.Data, got.Source, got.Position, err)
			}
		}
	}
}

func TestTillsOwnEventIsReadEvenBeyondTheLimitsOnInput(t *testing.T) {
	stored, consumer, messages := encode(t, events.HoldingSold{ID: "s", Customer: "c1", SKU: "AU", Quantity: 1, Held: 1e14 * value.Unit, Balance: 1e15})
	if got, err := format(t).Decode(consumer, messages[0]); err != nil || !bytes.Equal(got.Data, stored.Data) {
		t.Errorf("%s is read as %s, with the error %v", stored.Data, got.Data, err)
	}
}

func TestAnAnswerThatEchoesTillsHeadersIsStillAnAnswer(t *testing.T) {
	_, _, request := encode(t, events.ShipmentRequested{Order: order, Customer: "c1", Deadline: when})
	answer := bytes.Replace(request[0].Payload, []byte("ShipmentRequestedEvent"), []byte("ShipmentFailedEvent"), 1)
	got, err := format(t).Decode("orders", message.NewMessage("", answer))
	if err != nil || got.Type != "ShipmentFailed" || got.Source != "shipping" || got.Position != 0 {
		t.Errorf("the answer is read as %+v, with the error %v", got, err)
	}
}

func TestAMessageMustNameExactlyOneOfTillsTypes(t *testing.T) {
	const ours = `"urn:message:Shop.Contracts:`
	decode := func(types string) error {
		envelope := `{"messageType": [` + types + `], "message": {"orderId": "` + order + `"}, "headers": {"n": 1}, "host": {}, "requestId": null}`
		_, err := format(t).Decode("orders", message.NewMessage("", []byte(envelope)))
		return err
	}
	wiretest.Must(t, decode(`"urn:message:Acme:IEvent", `+ours+`ShipmentFailedEvent"`))
	if err := decode(ours + `UpdateOrderStatusEvent"`); !errors.Is(err, broker.ErrNotNeeded) {
		t.Errorf("a message for other systems gives the error %v, want ErrNotNeeded", err)
	}
	for _, types := range []string{
		``, `"urn:message:Other:ShipmentFailedEvent"`, `"Shop.Contracts:ShipmentFailedEvent"`, ours + `ShipmentFailed"`,
		ours + `ShipmentFailedEvent", ` + ours + `ShipmentCancelledEvent"`,
	} {
		if err := decode(types); err == nil || !strings.Contains(err.Error(), "messageType") {
			t.Errorf("[%s] gives the error %v, want one that names messageType", types, err)
		}
	}
}

func TestANamespaceThatNoExchangeCanHaveIsRefused(t *testing.T) {
	for _, namespace := range []string{"", "A:B", "A B", "A..B", "amq", "amq.x", strings.Repeat("A", 201)} {
		if _, err := masstransit.New(namespace, nil); err == nil {
			t.Errorf("%q is accepted", namespace)
		}
	}
}
