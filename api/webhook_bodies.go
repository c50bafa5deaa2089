package api

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/till/aggregates/order"
	"example.com/till/aggregates/shipment"
	"example.com/till/internal/database"
	"example.com/till/services/notifications"
	"example.com/till/services/orders"
	"example.com/till/services/shipping"
)

// A webhookBody is the envelope of the Standard Webhooks specification.
type webhookBody struct {
	Type      notifications.Topic `json:"type"`
	Timestamp time.Time           `json:"timestamp"`
	Data      any                 `json:"data"`
}

// A versioned is a view's members, and the version of the order that they show.
type versioned[View any] struct {
	View    View  `json:",embed"`
	Version int64 `json:"version"`
}

// WebhookBodies shows each message's order or shipment as the routes would have at the time.
// Personal details are joined in now, so they are gone from what is sent after an erasure.
func (s *Shop) WebhookBodies(ctx context.Context, messages []notifications.Message) ([][]byte, error) {
	ids := slices.Compact(slices.Sorted(slices.Values(database.Column(messages, func(m *notifications.Message) string { return m.Order }))))
	histories, err := s.Orders.Histories(ctx, ids...)
	if err != nil {
		return nil, err
	}
	bodies := make([][]byte, len(messages))
	for i, m := range messages {
		at, _ := slices.BinarySearch(ids, m.Order)
		if bodies[i], err = encodeWebhook(m, histories[at]); err != nil {
			return nil, err
		}
	}
	return bodies, nil
}

func encodeWebhook(m notifications.Message, history []orders.Order) ([]byte, error) {
	version := m.Version
	if m.Topic == notifications.ShipmentRequested {
		version = 1 + int64(slices.IndexFunc(history, func(o orders.Order) bool { return o.Status == order.Shipping }))
	}
	if version < 1 || version > int64(len(history)) {
		return nil, fmt.Errorf("the orders log lacks the event of %s", m.WebhookID())
	}
	o, body := history[version-1], webhookBody{Type: m.Topic, Timestamp: m.At.UTC()}
	switch m.Topic {
	case notifications.OrderUpdated:
		body.Data = versioned[orderView]{showOrder(o), version}
	case notifications.ShipmentRequested:
		body.Data = versioned[shipmentView]{showShipment(shipping.Shipment{Shipment: shipment.Shipment{Status: shipment.Pending}}, o), version}
	}
	return json.Marshal(body)
}
