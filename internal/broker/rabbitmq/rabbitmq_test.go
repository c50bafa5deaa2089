package rabbitmq_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"go.uber.org/goleak"

	"example.com/till/internal/broker"
	"example.com/till/internal/broker/brokertest"
	"example.com/till/internal/broker/rabbitmq"
	"example.com/till/internal/broker/rabbitmq/rabbitmqtest"
	"example.com/till/internal/broker/wire/wiretest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A shop is a namespace of its own on the shared server, with a plain client beside Till's edge.
type shop struct {
	*testing.T
	wiretest.Edge
	server    *rabbitmqtest.Server
	namespace string
	plain     *amqp.Channel
}

func TestRabbitMQ(t *testing.T) {
	server := rabbitmqtest.Start(t)
	brokertest.Run(t, rabbitmq.Open, server)
	for name, check := range map[string]func(shop){
		"APlainClientGetsPersistentEnvelopesFromDurableFanouts": plainClientReceives,
		"APlainClientCanAnswer":                                 plainClientAnswers,
		"AMessageThatReachesNoQueueIsNotConfirmed":              unrouted,
		"AMessageThatAQueueRefusesIsNotConfirmed":               refused,
		"AFrozenBrokerConfirmsNothingAndHoldsNobody":            frozen,
		"WithoutRoutesNoQueueIsLeftToFill":                      withoutRoutes,
		"AWrongPasswordIsNamedButNotShown":                      wrongPassword,
		"AWholeWindowIsPrefetchedAndNoMore":                     func(s shop) { wiretest.CheckWindow(s.T, s.Edge) },
		"NothingIsAcknowledgedPastAGap":                         func(s shop) { wiretest.CheckGap(s.T, s.open) },
	} {
		t.Run(name, func(t *testing.T) {
			conn, err := amqp.Dial(server.URL())
			wiretest.Must(t, err)
			defer conn.Close()
			s := shop{T: t, server: server, namespace: name}
			s.plain, err = conn.Channel()
			s.must(err)
			s.Edge = s.open()
			check(s)
		})
	}
}

func (s shop) open() wiretest.Edge {
	return wiretest.Open(s.T, rabbitmq.Open, s.server.URL(), s.namespace)
}

func (s shop) must(err error) {
	s.Helper()
	wiretest.Must(s.T, err)
}

func (s shop) refund(ctx context.Context, n int) error {
	return s.Send(ctx, wiretest.Refunds(s.T, n, 1)...)
}

// tap binds a queue of its own to the refunds' exchange, which it declares as MassTransit would.
// The broker refuses that if the exchange exists with other properties.
func (s shop) tap(arguments amqp.Table) string {
	exchange := s.namespace + ":PaymentRefundRequestedEvent"
	s.must(s.plain.ExchangeDeclare(exchange, "fanout", true, false, false, false, nil))
	queue, err := s.plain.QueueDeclare("", false, false, true, false, arguments)
	s.must(err)
	s.must(s.plain.QueueBind(queue.Name, "", exchange, false, nil))
	return queue.Name
}

func plainClientReceives(s shop) {
	queue := s.tap(nil)
	s.must(s.refund(s.Context(), 1))
	got, _, err := s.plain.Get(queue, true)
	s.must(err)
	if got.ContentType != "application/vnd.masstransit+json" || got.DeliveryMode != amqp.Persistent ||
		!strings.Contains(string(got.Body), `"messageId":"`+got.MessageId+`"`) {
		s.Errorf("the message is %+v", got)
	}
	waiting, err := s.plain.QueueDeclare(s.namespace+".wallet", true, false, false, false, nil)
	if err != nil || waiting.Messages != 1 {
		s.Errorf("the wallet's durable queue is %+v, with the error %v", waiting, err)
	}
}

func plainClientAnswers(s shop) {
	messages, name := s.Listen("orders"), s.namespace+":ShipmentDispatchedEvent"
	s.must(s.plain.Publish(name, "", false, false, amqp.Publishing{Body: []byte(
		`{"messageType": ["urn:message:` + name + `"], "message": {"orderId": "` + wiretest.Order(1) + `", "trackingNumber": "T1"}}`,
	)}))
	msg := wiretest.Take(s.T, messages, 1)[0]
	if got := s.Event("orders", msg); got.Type != "ShipmentDispatched" || got.Source != "shipping" || msg.UUID == "" {
		s.Errorf("the message %q is read as %+v", msg.UUID, got)
	}
}

func unrouted(s shop) {
	s.must(s.Ping(s.Context()))
	for _, batch := range []int{1, 500} {
		_, err := s.plain.QueueDelete(s.namespace+".wallet", false, false, false)
		s.must(err)
		if err := s.refund(s.Context(), batch); err == nil || !strings.Contains(err.Error(), "no queue") {
			s.Errorf("a batch of %d gives the error %v, want one that says it reached no queue", batch, err)
		}
		s.must(s.refund(s.Context(), 1))
	}
	wiretest.Take(s.T, s.Listen("wallet"), 1)
}

func refused(s shop) {
	s.tap(amqp.Table{"x-max-length": 2, "x-overflow": "reject-publish"})
	if err := s.refund(s.Context(), 3); err == nil || !strings.Contains(err.Error(), "refused") {
		s.Errorf("the error is %v, want one that says a message was refused", err)
	}
}

func frozen(s shop) {
	s.must(s.Ping(s.Context()))
	s.Listen("wallet")
	defer s.server.Freeze(s.T)()
	ctx, cancel := context.WithTimeout(s.Context(), 200*time.Millisecond)
	defer cancel()
	if err := s.refund(ctx, 1); !errors.Is(err, context.DeadlineExceeded) {
		s.Errorf("the error is %v, want the context's", err)
	}
	s.must(s.Close())
}

func withoutRoutes(s shop) {
	transport, err := rabbitmq.Open(broker.Config{URL: s.server.URL(), Namespace: s.namespace})
	s.must(err)
	defer transport.Close()
	s.Transport = transport
	s.must(s.refund(s.Context(), 1))
	if _, err := s.plain.QueueDeclarePassive(s.namespace+".wallet", true, false, false, false, nil); err == nil {
		s.Error("the wallet has a queue")
	}
}

func wrongPassword(s shop) {
	edge := wiretest.Open(s.T, rabbitmq.Open, strings.Replace(s.server.URL(), ":guest@", ":secret@", 1), s.namespace)
	if err := edge.Ping(s.Context()); !errors.Is(err, amqp.ErrCredentials) || strings.Contains(err.Error(), "secret") {
		s.Errorf("the error is %v", err)
	}
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{"", "kafka://u:secret@127.0.0.1", "amqp://u:secret/@127.0.0.1"} {
		if _, err := rabbitmq.Open(broker.Config{URL: url, Namespace: "Till"}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives the error %v", url, err)
		}
	}
}

func BenchmarkRabbitMQ(b *testing.B) {
	wiretest.Benchmark(b, wiretest.Open(b, rabbitmq.Open, rabbitmqtest.Start(b).URL(), "Till"))
}
