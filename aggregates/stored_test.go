package aggregates_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"example.com/till/aggregates/allowance"
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/invoice"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/product"
	"example.com/till/aggregates/reservation"
	"example.com/till/aggregates/shipment"
	"example.com/till/aggregates/stock"
	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
)

var streams = slices.Concat(
	allowance.Events, holding.Events, holding.ConsumptionEvents, invoice.Events, invoice.SeriesEvents,
	order.Events, payment.Events, product.Events, reservation.Events, shipment.Events,
	stock.Events, stock.AdjustmentEvents, wallet.Events, wallet.TransferEvents, holding.SaleEvents, payment.ReturnEvents,
)

// samples has one event of each stored type, with every field set.
func samples() []events.Event {
	const o, c = "o1", "c1"
	at := time.Date(2030, 1, 2, 3, 4, 5, 678_000, time.UTC)
	due := at.Add(time.Minute)
	lines := []events.Line{{
		SKU: "AU", Name: "Gold", Quantity: 2_5000, UnitPrice: 8_0000, ListPrice: new(value.Price(9_1234)), Total: 20_00,
		Step: 2500, Manual: true, Untracked: true, MaxPerCustomer: 10_0000,
	}}
	items := []events.Item{{SKU: "AU", Quantity: 2_5000, Untracked: true, Limited: true}}
	adjustment := stock.Adjustment{ID: "a1", SKU: "AU", Quantity: 2_5000, Available: 7_0000}
	change := holding.Change{Customer: c, SKU: "AU", Quantity: 2_5000, Held: 7_0000, AverageCost: 8_1250}
	returned := events.GoodsReturned{
		ID: "r1", Order: o, Customer: c, Sequence: 2, Amount: 8_00, Restock: true,
		Lines: []events.ReturnedLine{{SKU: "AU", Quantity: 1_0000, Total: 8_00, Manual: true}},
	}
	bill := invoice.Invoice{Number: 7, Order: o, Customer: c, Lines: lines, Total: 20_00, Currency: "CREDIT", IssuedAt: at}
	return []events.Event{
		events.OrderSubmitted{Order: o, Customer: c, Lines: lines, Total: 20_00, MaxTotal: new(value.Amount(25_00)), PlacedAt: at, Request: "r1", Deadline: due},
		events.PaymentRequested{Order: o, Customer: c, Amount: 20_00, Deadline: due},
		events.ShipmentRequested{Order: o, Customer: c, Parcel: lines, Deadline: due},
		events.CancellationRequested{Order: o, Customer: c, Reason: events.TimedOut},
		events.OrderCompleted{Order: o, Customer: c, Lines: lines, Total: 20_00, TrackingNumber: "T1"},
		events.OrderFailed{Order: o, Customer: c, Reason: events.OutOfStock, SKU: "AU", Lines: lines},
		events.ReleaseRequested{Order: o, Customer: c, Lines: lines},
		events.RefundRequested{Order: o, Customer: c},
		order.ReleaseConfirmed{Order: o, Settled: true},
		order.RefundConfirmed{Order: o, Settled: true},
		order.DispatchedAfterFailure{Order: o, TrackingNumber: "T1"},
		order.IncidentAcknowledged{Order: o},

		events.StockReserved{Order: o, Items: items},
		events.StockReservationFailed{Order: o, Reason: events.PurchaseLimit, SKU: "AU"},
		events.StockReleased{Order: o, Items: items},
		reservation.StockCommitted{Order: o, Items: items},
		stock.Received(adjustment),
		stock.WrittenOff(adjustment),
		stock.Adjusted(adjustment),
		stock.Held{Quantity: 2_5000},
		stock.Freed{Quantity: 2_5000},
		allowance.Used{Quantity: 2_5000},
		allowance.Restored{Quantity: 2_5000},

		events.PaymentProcessed{Order: o, Customer: c, Amount: 20_00},
		events.PaymentFailed{Order: o, Reason: events.InsufficientFunds},
		events.PaymentRefunded{Order: o, Customer: c, Amount: 20_00},
		events.PaymentVoided{Order: o},
		payment.Captured{Order: o, Amount: 20_00, Lines: []payment.Bought{{SKU: "AU", Quantity: 2_5000, UnitPrice: 8_0000, Step: 2500, Manual: true}}},
		wallet.Credited{Customer: c, Kind: wallet.Deposit, ID: "t1", Order: o, Amount: 20_00, Balance: 30_50, Against: wallet.Funding("card")},
		wallet.Debited{Customer: c, Kind: wallet.Purchase, ID: "t1", Order: o, Amount: 20_00, Balance: 10_50, Against: wallet.Escrow},
		wallet.Transferred{ID: "t1", Customer: c, Amount: 20_00, Source: "card", Balance: 30_50},
		holding.Credited(change),
		holding.Debited(change),
		holding.Consumed{ID: "u1", Customer: c, SKU: "AU", Quantity: 2_5000, Held: 7_0000},

		shipment.Queued{Order: o, Customer: c, Parcel: lines},
		events.ShipmentDispatched{Order: o, Customer: c, TrackingNumber: "T1", Manual: true},
		events.ShipmentFailed{Order: o, Customer: c},
		events.ShipmentCancelled{Order: o, Customer: c},

		invoice.Issued(bill),
		invoice.NumberTaken{Number: 7},

		returned,
		payment.ReturnRecorded{GoodsReturned: returned, Rest: true},
		order.Returned(returned),
		reservation.StockReturned{Order: o, Sequence: 2, Items: items, Restock: true},
		invoice.CreditDeferred(returned),
		invoice.CreditNoteIssued{Invoice: bill, Corrects: 9, Return: "r1", Sequence: 2},
		events.HoldingSold{ID: "s1", Customer: c, SKU: "AU", Quantity: 2_5000, UnitPrice: 7_0000, Untracked: true, Proceeds: 17_50, Held: 1_0000, Balance: 30_50},
		stock.Restocked(adjustment),
		wallet.Reversed{ID: "t1", Customer: c, Source: "card", Taken: 15_00, Lost: 5_00, Balance: 1},
		wallet.LossBooked{ID: "t1", Customer: c, Amount: 5_00, Against: wallet.Funding("card")},

		product.Listed{
			SKU: "AU", Name: "Gold", Price: 9_1234, Step: 2500, Fulfilment: product.Instant, BuybackPrice: new(value.Price(7_0000)),
			TrackStock: true, MaxPerCustomer: 10_0000, Attributes: []byte(`{"carat":24}`), Active: true,
		},
	}
}

// The golden file has a type name and its JSON on each line. What a release stored must open
// in every later one, so nothing regenerates the file: a new event adds its line by hand.
func TestStoredEventsKeepTheirNamesAndJSON(t *testing.T) {
	golden, err := os.ReadFile("testdata/events.golden")
	if err != nil {
		t.Fatal(err)
	}
	pinned := map[string]string{}
	for line := range strings.Lines(string(golden)) {
		name, data, _ := strings.Cut(strings.TrimSpace(line), " ")
		pinned[name] = data
	}
	for _, event := range samples() {
		checkStored(t, event, pinned[event.EventType()])
		delete(pinned, event.EventType())
	}
	for name := range pinned {
		t.Errorf("no event opens a stored %s", name)
	}
}

func checkStored(t *testing.T, event events.Event, stored string) {
	t.Helper()
	if written, err := json.Marshal(event); string(written) != stored || err != nil {
		t.Errorf("error %v\nwritten: %s %s\npinned: %s", err, event.EventType(), written, stored)
	}
	read := reflect.New(reflect.TypeOf(event))
	err := json.Unmarshal([]byte(stored), read.Interface())
	if diff := cmp.Diff(event, read.Elem().Interface()); diff != "" || err != nil {
		t.Errorf("reading %s: error %v (-want +got):\n%s", event.EventType(), err, diff)
	}
}

func TestEveryStoredEventHasASample(t *testing.T) {
	types := func(all []events.Event) map[string]string {
		names := map[string]string{}
		for _, event := range all {
			names[reflect.TypeOf(event).String()] = event.EventType()
		}
		return names
	}
	if diff := cmp.Diff(types(streams), types(samples())); diff != "" {
		t.Errorf("(-in streams +in samples):\n%s", diff)
	}
}
