// Shipping is a service that takes the place of Till's own over RabbitMQ. It knows nothing
// of Till but the contract in docs/events.md, so it can be rewritten in any language.
//
// It decides each order once, stores the answer, and gives that answer to every message about
// the order. That alone makes duplicates, restarts and a cancellation in any order safe.
// Run one process of it: replicas would need the answers in a database.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	amqp "github.com/rabbitmq/amqp091-go"
)

const maxUnits = 100 // of one product; our van takes no more

var uuid = regexp.MustCompile(`^[0-9a-f-]{36}$`)

type envelope struct {
	MessageType []string `json:"messageType"`
	Message     message  `json:"message"`
}

type message struct {
	OrderID        string `json:"orderId"`
	Parcel         []line `json:"parcel,omitempty"`
	TrackingNumber string `json:"trackingNumber,omitempty"`
}

type line struct {
	Quantity float64 `json:"quantity,string"`
}

type service struct{ url, namespace, dir string }

func main() {
	if len(os.Args) != 2 || os.Getenv("TILL_BROKER_URL") == "" {
		log.Fatal("usage: TILL_BROKER_URL=amqp://... shipping DIR, where the directory DIR keeps the answers")
	}
	s := service{os.Getenv("TILL_BROKER_URL"), cmp.Or(os.Getenv("TILL_BROKER_NAMESPACE"), "Till.Contracts"), os.Args[1]}
	log.Fatal(s.run(context.Background()))
}

// run ends at the first error. What it has not acknowledged comes again after a restart.
func (s service) run(ctx context.Context) error {
	conn, err := amqp.Dial(s.url)
	if err != nil {
		return err
	}
	defer conn.Close()
	channel, err := conn.Channel()
	if err != nil {
		return err
	}
	if err := errors.Join(channel.Confirm(false), channel.Qos(64, 0, false)); err != nil {
		return err
	}
	deliveries, err := channel.ConsumeWithContext(ctx, s.namespace+".shipping", "", false, false, false, false, nil)
	if err != nil {
		return fmt.Errorf("consuming the queue that Till declares at its start: %w", err)
	}
	for delivery := range deliveries {
		if err := s.handle(ctx, channel, delivery.Body); err != nil {
			return err
		}
		if err := delivery.Ack(false); err != nil {
			return err
		}
	}
	return cmp.Or(ctx.Err(), errors.New("the broker has gone"))
}

func (s service) handle(ctx context.Context, channel *amqp.Channel, body []byte) error {
	var got envelope
	if err := json.Unmarshal(body, &got); err != nil || !uuid.MatchString(got.Message.OrderID) {
		log.Printf("passing over a message that names no order: %.200q", body)
		return nil //nolint:nilerr // it would be no more readable next time
	}
	answer, wanted := s.decide(got)
	if !wanted {
		return nil
	}
	answer, err := s.firstAnswer(answer)
	if err != nil {
		return err
	}
	return publish(ctx, channel, answer)
}

// decide answers as if the message were the first about its order.
func (s service) decide(got envelope) (answer envelope, wanted bool) {
	order := got.Message.OrderID
	switch {
	case slices.Contains(got.MessageType, s.urn("ShipmentCancellationRequestedEvent")):
		return envelope{[]string{s.urn("ShipmentCancelledEvent")}, message{OrderID: order}}, true
	case !slices.Contains(got.MessageType, s.urn("ShipmentRequestedEvent")):
		return envelope{}, false
	case slices.ContainsFunc(got.Message.Parcel, func(l line) bool { return l.Quantity > maxUnits }):
		return envelope{[]string{s.urn("ShipmentFailedEvent")}, message{OrderID: order}}, true
	}
	return envelope{[]string{s.urn("ShipmentDispatchedEvent")}, message{OrderID: order, TrackingNumber: "VAN-" + order}}, true
}

const urnPrefix = "urn:message:"

func (s service) urn(name string) string { return urnPrefix + s.namespace + ":" + name }

// firstAnswer returns the order's stored answer. If there is none, it stores this one.
func (s service) firstAnswer(answer envelope) (first envelope, err error) {
	path := filepath.Join(s.dir, answer.Message.OrderID)
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		stored, _ = json.Marshal(answer) // strings cannot fail
		err = store(path, stored)
	}
	if err == nil {
		err = json.Unmarshal(stored, &first)
	}
	return first, err
}

// store writes a file that a crash leaves whole or absent.
func store(path string, data []byte) error {
	if err := errors.Join(os.WriteFile(path+".new", data, 0o600), flush(path+".new")); err != nil {
		return err
	}
	return errors.Join(os.Rename(path+".new", path), flush(filepath.Dir(path)))
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// publish returns once the broker has confirmed the answer.
func publish(ctx context.Context, channel *amqp.Channel, answer envelope) error {
	body, _ := json.Marshal(answer)
	exchange := answer.MessageType[0][len(urnPrefix):]
	confirm, err := channel.PublishWithDeferredConfirm(exchange, "", false, false, amqp.Publishing{
		ContentType: "application/vnd.masstransit+json", DeliveryMode: amqp.Persistent, Body: body,
	})
	if err != nil {
		return err
	}
	if confirmed, err := confirm.WaitContext(ctx); !confirmed {
		return errors.Join(errors.New("the broker has not confirmed an answer"), err)
	}
	return nil
}
