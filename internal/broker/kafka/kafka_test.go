package kafka_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"example.com/till/aggregates/events"
	"example.com/till/internal/broker"
	"example.com/till/internal/broker/brokertest"
	"example.com/till/internal/broker/kafka"
	"example.com/till/internal/broker/kafka/kafkatest"
	"example.com/till/internal/broker/wire/wiretest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t testing.TB, server *kafkatest.Server) wiretest.Edge {
	return wiretest.Open(t, kafka.Open, server.URL(), "Till")
}

func plainClient(t *testing.T, server *kafkatest.Server, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(server.Fake().ListenAddrs()...))...)
	wiretest.Must(t, err)
	t.Cleanup(client.Close)
	return client
}

func TestKafkaConforms(t *testing.T) { brokertest.Run(t, kafka.Open, kafkatest.Start(t)) }

func TestAWholeWindowIsHandedOutAndNoMore(t *testing.T) {
	wiretest.CheckWindow(t, open(t, kafkatest.Start(t)))
}

func TestNoOffsetIsCommittedPastAGap(t *testing.T) {
	server := kafkatest.Start(t)
	wiretest.CheckGap(t, func() wiretest.Edge { return open(t, server) })
}

func TestARebalanceLosesNothing(t *testing.T) {
	const n = 60
	server := kafkatest.Start(t)
	first, second := open(t, server), open(t, server)
	wiretest.Must(t, first.Send(t.Context(), wiretest.Refunds(t, n, n)...))
	held := wiretest.Take(t, first.Listen("wallet"), n)
	missing := map[string]bool{}
	for i, msg := range held {
		if i < 5 {
			msg.Ack()
		} else {
			missing[msg.UUID] = true
		}
	}
	messages := second.Listen("wallet")
	delete(missing, wiretest.Take(t, messages, 1)[0].UUID) // so a partition has moved while its messages were held
	wiretest.Must(t, first.Close())
	for len(missing) > 0 {
		delete(missing, wiretest.Take(t, messages, 1)[0].UUID)
	}
}

func TestAnEventIsKeyedByItsOrderOnItsAggregatesTopic(t *testing.T) {
	server, order := kafkatest.StartFake(t), wiretest.Order(1)
	edge := open(t, server)
	for topic, c := range map[string]struct {
		source, key, value string
		event              events.Event
	}{
		"order-events":       {"orders", order, `"customerId":"c1"`, events.RefundRequested{Order: order, Customer: "c1"}},
		"reservation-events": {"inventory", order, `"orderId"`, events.StockReleased{Order: order}},
		"payment-events":     {"wallet", order, `"amount":"1.50"`, events.PaymentProcessed{Order: order, Amount: 1_50}},
		"sale-events":        {"wallet", "c1", `"unitPrice":"2.00"`, events.HoldingSold{Customer: "c1", UnitPrice: 2_0000}},
		"shipment-events":    {"shipping", order, `"trackingNumber":"T1"`, events.ShipmentDispatched{Order: order, TrackingNumber: "T1"}},
	} {
		wiretest.Must(t, edge.Send(t.Context(), wiretest.Stored(t, c.source, 1, c.event)))
		ctx, cancel := context.WithTimeout(t.Context(), wiretest.Patience)
		fetches := plainClient(t, server, kgo.ConsumeTopics(topic)).PollRecords(ctx, 1)
		cancel()
		wiretest.Must(t, fetches.Err())
		got, headers := fetches.Records()[0], map[string]string{}
		for _, header := range got.Headers {
			headers[header.Key] = string(header.Value)
		}
		if string(got.Key) != c.key || !strings.Contains(string(got.Value), c.value) ||
			headers["eventType"] != c.event.EventType() || uuid.Validate(headers["eventId"]) != nil {
			t.Errorf("%s holds %s with the key %s and the headers %v", topic, got.Value, got.Key, headers)
		}
	}
}

func TestAPlainClientCanAnswer(t *testing.T) {
	server := kafkatest.StartFake(t)
	edge := open(t, server)
	messages := edge.Listen("orders")
	wiretest.Must(t, plainClient(t, server).ProduceSync(t.Context(), &kgo.Record{
		Topic: "payment-events", Value: []byte(`{"orderId": "` + wiretest.Order(1) + `", "amount": 1.5}`),
		Headers: []kgo.RecordHeader{{Key: "eventType", Value: []byte("PaymentProcessed")}},
	}).FirstErr())
	msg := wiretest.Take(t, messages, 1)[0]
	if got := edge.Event("orders", msg); got.Source != "wallet" || !strings.Contains(string(got.Data), `"amount":"1.50"`) || msg.UUID == "" {
		t.Errorf("the message %q is read as %+v", msg.UUID, got)
	}
}

func TestABatchIsSentTogetherIdempotentlyAndToAllReplicas(t *testing.T) {
	const n = 1000
	server, requests := kafkatest.StartFake(t), make(chan *kmsg.ProduceRequest, n)
	server.Fake().ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		requests <- request.(*kmsg.ProduceRequest)
		return nil, nil, false
	})
	wiretest.Must(t, open(t, server).Send(t.Context(), wiretest.Refunds(t, n, 1)...))
	if len(requests) > n/2 {
		t.Errorf("%d messages took %d requests", n, len(requests))
	}
	request := <-requests
	var batch kmsg.RecordBatch
	wiretest.Must(t, batch.ReadFrom(request.Topics[0].Partitions[0].Records))
	if request.Acks != -1 || batch.ProducerID < 0 {
		t.Errorf("acks are %d and the producer's id is %d, want -1 and an id", request.Acks, batch.ProducerID)
	}
}

func TestABatchThatIsRefusedOrNotAnsweredIsNotConfirmed(t *testing.T) {
	server := kafkatest.StartFake(t)
	edge, refund := open(t, server), wiretest.Refunds(t, 1, 1)
	server.Fake().ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		topic, response := request.(*kmsg.ProduceRequest).Topics[0], request.ResponseKind().(*kmsg.ProduceResponse)
		response.Topics = []kmsg.ProduceResponseTopic{{Topic: topic.Topic, TopicID: topic.TopicID, Partitions: []kmsg.ProduceResponseTopicPartition{
			{Partition: topic.Partitions[0].Partition, ErrorCode: kerr.TopicAuthorizationFailed.Code},
		}}}
		return response, nil, true
	})
	if err := edge.Send(t.Context(), refund...); !errors.Is(err, kerr.TopicAuthorizationFailed) {
		t.Errorf("a refusal gives the error %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), wiretest.Patience)
	server.Fake().ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		cancel()
		return nil, nil, true
	})
	if err := edge.Send(ctx, refund...); !errors.Is(err, context.Canceled) {
		t.Errorf("silence gives the error %v", err)
	}
	wiretest.Must(t, edge.Send(t.Context(), refund...))
}

func TestATopicThatWasDeletedIsCreatedAgain(t *testing.T) {
	server := kafkatest.StartFake(t)
	edge, refunds := open(t, server), wiretest.Refunds(t, 2, 1)
	wiretest.Must(t, edge.Send(t.Context(), refunds[0]))
	wiretest.Must(t, server.Fake().DeleteTopic("order-events"))
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if edge.Send(ctx, refunds[1]) == nil {
		t.Error("a batch for a missing topic was confirmed")
	}
	wiretest.Must(t, edge.Send(t.Context(), refunds[1]))
	if got := edge.Event("wallet", wiretest.Take(t, edge.Listen("wallet"), 1)[0]); got.Position != 2 {
		t.Errorf("position %d came, want 2", got.Position)
	}
}

func TestAnEventBeyondKafkasDefaultSizeGetsThrough(t *testing.T) {
	edge := open(t, kafkatest.Start(t))
	var name strings.Builder
	for name.Len() < 3<<20 {
		name.WriteString(rand.Text()) // which does not compress away
	}
	sent := wiretest.Stored(t, "orders", 1, events.ReleaseRequested{Order: wiretest.Order(1), Lines: []events.Line{{Name: name.String()}}})
	wiretest.Must(t, edge.Send(t.Context(), sent))
	if got := edge.Event("inventory", wiretest.Take(t, edge.Listen("inventory"), 1)[0]); !bytes.Equal(got.Data, sent.Data) {
		t.Errorf("%d bytes came, of %d", len(got.Data), len(sent.Data))
	}
}

func TestAURLNamesBrokersALoginAndAPrefix(t *testing.T) {
	fake, err := kfake.NewCluster(kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "till", "se/cret"))
	wiretest.Must(t, err)
	t.Cleanup(fake.Close)
	hosts := strings.Join(fake.ListenAddrs(), ",")
	edge := wiretest.Open(t, kafka.Open, "kafka://till:se%2Fcret@"+hosts+"?sasl=scram-sha-256&prefix=shop.", "Till")
	wiretest.Must(t, edge.Send(t.Context(), wiretest.Refunds(t, 1, 1)...))
	wiretest.Take(t, edge.Listen("wallet"), 1)
	if fake.TopicInfo("shop.order-events") == nil || fake.GroupInfo("shop.Till.wallet") == nil {
		t.Error("the topic or the group lacks the prefix")
	}
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	const login = "kafka://u:secret@127.0.0.1"
	for _, url := range []string{
		"", "127.0.0.1:9092", "amqp://u:secret@127.0.0.1", "kafka://u:secret/@127.0.0.1",
		login + "/topic", login + "?tls=1", login + "?sasl=gssapi", login + "?prefix=a/b",
	} {
		if _, err := kafka.Open(broker.Config{URL: url}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives the error %v", url, err)
		}
	}
}

func BenchmarkKafka(b *testing.B) { wiretest.Benchmark(b, open(b, kafkatest.Start(b))) }
