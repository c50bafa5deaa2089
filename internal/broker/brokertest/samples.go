package brokertest

import (
	"crypto/sha256"
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"example.com/till/aggregates/events"
	"example.com/till/eventstore"
	"example.com/till/internal/broker"
)

// Routes are those that the suite opens its transports with.
var Routes = []broker.Route{
	{Source: "orders", Consumer: "inventory", Types: []string{"OrderSubmitted", "OrderCompleted", "OrderFailed", "ReleaseRequested"}},
	{Source: "orders", Consumer: "wallet", Types: []string{"PaymentRequested", "OrderCompleted", "OrderFailed", "RefundRequested"}},
	{Source: "orders", Consumer: "shipping", Types: []string{"ShipmentRequested", "CancellationRequested", "OrderFailed"}},
	{Source: "orders", Consumer: "invoicing", Types: []string{"OrderCompleted"}},
	{Source: "wallet", Consumer: "inventory", Types: []string{"GoodsReturned", "HoldingSold"}},
	{Source: "wallet", Consumer: "invoicing", Types: []string{"GoodsReturned"}},
	{Source: "inventory", Consumer: "orders", Types: []string{"StockReserved", "StockReservationFailed", "StockReleased"}},
	{Source: "wallet", Consumer: "orders", Types: []string{"PaymentProcessed", "PaymentFailed", "PaymentRefunded", "PaymentVoided", "GoodsReturned"}},
	{Source: "shipping", Consumer: "orders", Types: []string{"ShipmentDispatched", "ShipmentFailed", "ShipmentCancelled"}},
}

// The aggregate in whose streams each source keeps most of its events.
var aggregates = map[string]string{"orders": "order", "inventory": "reservation", "wallet": "payment", "shipping": "shipment"}

var instant = time.Date(2030, time.March, 4, 5, 6, 7, 123456000, time.UTC)

func newOrder() string { return uuid.NewString() }

func (rig) charges(n int) (all []broker.Event) {
	for range n {
		all = append(all, event("orders", events.PaymentRequested{Order: newOrder(), Customer: "c1", Amount: 12_50, Deadline: instant}))
	}
	return all
}

// event returns e as it would be stored, at a position by which a test knows it.
func event(source string, e eventstore.Event) broker.Event {
	data, err := json.Marshal(e)
	if err != nil {
		panic(err)
	}
	stream, id := aggregates[source], reflect.ValueOf(e).FieldByName("Order")
	if sale, isSale := e.(events.HoldingSold); isSale {
		stream, id = "sale", reflect.ValueOf(sale.ID)
	}
	return broker.Event{Source: source, Record: eventstore.Record{
		Position: 1 + rand.Int64N(1<<50), Stream: stream + "-" + id.String(), Version: 1, Type: e.EventType(), SchemaVersion: 1,
		Data: data, RecordedAt: instant, Hash: sha256.Sum256(data),
		Metadata: eventstore.Metadata{CorrelationID: id.String(), RequestID: "request 1", Actor: "system"},
	}}
}

// samples returns each of the source's events with every field set, so that the wire can lose none unseen.
func samples(source string) (all []broker.Event) {
	for _, zero := range broker.Published[source] {
		sample := reflect.New(reflect.TypeOf(zero)).Elem()
		fill(sample, "")
		all = append(all, event(source, sample.Interface().(eventstore.Event)))
	}
	return all
}

func fill(v reflect.Value, name string) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(instant.Add(time.Duration(len(name)) * time.Minute)))
	case v.Type() == reflect.TypeFor[events.Failure]():
		v.SetString(string(events.Forced))
	case name == "Order" || name == "ID":
		v.SetString(uuid.NewString())
	case kind == reflect.String:
		v.SetString(name + ` "é" <&>`)
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(crc32.ChecksumIEEE([]byte(name)) >> 2)) // so that no two fields can be swapped unseen
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), name)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), name)
		fill(v.Index(1), name)
	default:
		for i := range v.NumField() {
			fill(v.Field(i), v.Type().Field(i).Name)
		}
	}
}
