package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"example.com/till/internal/broker/rabbitmq/rabbitmqtest"
	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

func TestMain(m *testing.M) { os.Exit(tilltest.Main(m)) }

const cancelled = `{"status": "failed", "failure": {"code": "cancelled"}, "settled": true}`

func TestAnOutsideServiceCanShipInPlaceOfTills(t *testing.T) {
	van := service{rabbitmqtest.Start(t).URL(), "Shop", t.TempDir()}
	site := tilltest.NewSite(t,
		"TILL_TRANSPORT=rabbitmq", "TILL_BROKER_URL="+van.url, "TILL_BROKER_NAMESPACE="+van.namespace, "TILL_OUTSIDE_SHIPPING=true")
	shop := site.Serve().Shop
	gold, mug, ada := shop.Product("1", "10"), shop.Product("1", "200", shoptest.Manual), shop.Customer("200")
	channel := dial(t, van.url)

	// The test holds the request back, so that the cancellation overtakes it.
	overtaken := ada.Place(mug, "1")
	ada.Until("orders/"+overtaken, `{"status": "shipping"}`)
	request := next(t, channel, "Shop.shipping")
	ada.Post("orders/"+overtaken+"/cancel", "").Is(202)
	shop.Admin.Get("admin/audit").Is(200, `{"ok": true, "pending": 1}`)
	stop := start(t, van)
	ada.Until("orders/"+overtaken, cancelled)
	stop()

	answers := overhear(t, channel, "Shop:ShipmentDispatchedEvent", "Shop:ShipmentCancelledEvent")
	check(t, request.Nack(false, true))
	start(t, van)
	if again := next(t, channel, answers); again.Exchange != "Shop:ShipmentCancelledEvent" || !strings.Contains(string(again.Body), overtaken) {
		t.Errorf("after a restart, the late request got %s, want the same cancellation", again.Body)
	}

	ada.Buy(gold, "2").Is(201, `{"status": "completed"}`)
	parcel := ada.Buy(mug, "3").Is(201, `{"status": "completed"}`).Text("id")
	ada.Get("orders/"+parcel).Is(200, fmt.Sprintf(`{"tracking_number": "VAN-%s"}`, parcel))
	ada.Until("orders/"+ada.Place(mug, "101"), `{"failure": {"code": "shipment_failed"}, "settled": true}`)

	shop.Admin.Until("admin/audit", `{"ok": true, "pending": 0}`)
	shop.Admin.Get("admin/dead-letters").Is(200, `{"items": []}`)
	ada.Get("me/wallet").Is(200, `{"balance": "195.00"}`)
	if own := shop.SQL("shipping", `SELECT type FROM events`); len(own) > 0 {
		t.Errorf("Till's own shipping has stored %v", own)
	}
	site.Till("audit").Exits(0)
	site.Till("audit", "--outside-shipping=false").Exits(1).Says("missing_cause")
}

func start(t *testing.T, s service) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- s.run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("the service has ended with %v", err)
		}
	})
	t.Cleanup(stop)
	return stop
}

func dial(t *testing.T, url string) *amqp.Channel {
	conn, err := amqp.Dial(url)
	check(t, err)
	t.Cleanup(func() { check(t, conn.Close()) })
	channel, err := conn.Channel()
	check(t, err)
	return channel
}

func overhear(t *testing.T, channel *amqp.Channel, exchanges ...string) (queue string) {
	declared, err := channel.QueueDeclare("", false, false, true, false, nil)
	check(t, err)
	for _, exchange := range exchanges {
		check(t, channel.QueueBind(declared.Name, "", exchange, false, nil))
	}
	return declared.Name
}

// next waits for a message and leaves it unacknowledged.
func next(t *testing.T, channel *amqp.Channel, queue string) (delivery amqp.Delivery) {
	t.Helper()
	shoptest.Eventually(t, func() (err error) {
		var found bool
		if delivery, found, err = channel.Get(queue, false); !found {
			return errors.Join(fmt.Errorf("%s is empty", queue), err)
		}
		return nil
	})
	return delivery
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
