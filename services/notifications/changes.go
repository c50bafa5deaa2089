package notifications

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/shipment"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
)

// A Topic is a type of message.
type Topic string

// The topics. Only the shop hears of shipments.
const (
	OrderUpdated      Topic = "order.updated"
	ShipmentRequested Topic = "shipment.requested"
)

// A Message names what happened. Its body is put together each time that it is sent.
type Message struct {
	Topic   Topic
	Order   string
	Version int64 // of the order; 0 for a shipment
	At      time.Time
}

// WebhookID is the same for every attempt and endpoint, and after a restore.
func (m Message) WebhookID() string {
	if m.Topic == ShipmentRequested {
		return "msg_" + m.Order + "_shipment"
	}
	return fmt.Sprintf("msg_%s_%d", m.Order, m.Version)
}

// A notice is a message, with whose it is and where in its log it was found.
type notice struct {
	Message
	customer string
	position int64
}

func (s *Service) tap(ctx context.Context) error {
	for _, link := range []struct {
		source *eventstore.Store
		events []eventstore.Event
		wanted string
		apply  func(context.Context, *pgx.Batch, []eventstore.Fact) error
	}{
		{s.sources.Orders, order.Events, `'order.updated' = ANY (topics)`, s.hearOrders},
		// Not the order's own request, which a warehouse could answer before shipping has heard of it.
		{s.sources.Shipping, []eventstore.Event{shipment.Queued{}}, `'shipment.requested' = ANY (topics) AND owner = ''`, hearShipping},
	} {
		tap, err := eventstore.NewTap(ctx, link.source, eventstore.Sink{
			Name: name, DB: s.pool, Events: link.events, Wanted: s.anyEndpoint(link.wanted), Apply: link.apply, Applied: s.wake,
		})
		if err != nil {
			return err
		}
		s.taps = append(s.taps, tap)
	}
	return nil
}

func (s *Service) anyEndpoint(condition string) func(context.Context) (bool, error) {
	return func(ctx context.Context) (found bool, err error) {
		err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM endpoints WHERE NOT disabled AND `+condition+`)`).Scan(&found)
		return found, err
	}
}

// transition returns the order that the event moves on, if it does, and its customer, if the event says.
func transition(event eventstore.Event) (id, customer string, moves bool) {
	switch e := event.(type) {
	case events.OrderSubmitted:
		return e.Order, e.Customer, true
	case events.PaymentRequested:
		return e.Order, e.Customer, true
	case events.ShipmentRequested:
		return e.Order, e.Customer, true
	case events.CancellationRequested:
		return e.Order, e.Customer, true
	case events.OrderCompleted:
		return e.Order, e.Customer, true
	case events.OrderFailed:
		return e.Order, e.Customer, true
	case order.ReleaseConfirmed:
		return e.Order, "", e.Settled
	case order.RefundConfirmed:
		return e.Order, "", e.Settled
	case order.Returned:
		return e.Order, e.Customer, true
	}
	return "", "", false
}

func (s *Service) hearOrders(ctx context.Context, queue *pgx.Batch, facts []eventstore.Fact) error {
	var notices []notice
	var unnamed []int
	for _, f := range facts {
		if id, customer, moves := transition(f.Event); moves {
			if customer == "" {
				unnamed = append(unnamed, len(notices))
			}
			notices = append(notices, notice{Message{OrderUpdated, id, f.Version, f.RecordedAt}, customer, f.Position})
		}
	}
	customers, err := s.sources.Customers(ctx, database.Column(unnamed, func(i *int) string { return notices[*i].Order })...)
	for i, customer := range customers {
		notices[unnamed[i]].customer = customer
	}
	fanOut(queue, OrderUpdated, "orders_after", notices)
	return err
}

func hearShipping(_ context.Context, queue *pgx.Batch, facts []eventstore.Fact) error {
	fanOut(queue, ShipmentRequested, "shipping_after", database.Column(facts, func(f *eventstore.Fact) notice {
		return notice{Message: Message{Topic: ShipmentRequested, Order: f.Event.(shipment.Queued).Order, At: f.RecordedAt}, position: f.Position}
	}))
	return nil
}

// fanOut queues a delivery for each endpoint, of the shop or of the notice's customer, that was there before it.
func fanOut(queue *pgx.Batch, topic Topic, headColumn string, notices []notice) {
	queue.Queue(`
		INSERT INTO deliveries (endpoint_id, topic, order_id, version, occurred_at)
		SELECT e.id, $1, n.order_id, n.version, n.at
		FROM unnest($2::text[], $3::bigint[], $4::timestamptz[], $5::text[], $6::bigint[]) n (order_id, version, at, customer, position),
		LATERAL (SELECT id FROM endpoints
		         WHERE owner IN ('', n.customer) AND NOT disabled AND $1 = ANY (topics) AND `+headColumn+` < n.position OFFSET 0) e`,
		topic,
		database.Column(notices, func(n *notice) string { return n.Order }),
		database.Column(notices, func(n *notice) int64 { return n.Version }),
		database.Column(notices, func(n *notice) time.Time { return n.At }),
		database.Column(notices, func(n *notice) string { return n.customer }),
		database.Column(notices, func(n *notice) int64 { return n.position }))
}
