package api

import (
	"context"
	"strconv"
	"time"

	"example.com/till/internal/database"
	"example.com/till/services/notifications"
)

// webhookRoutes are the same for a customer and for the shop: an admin's call has no customer, which is [notifications.Shop].
func (g *gateway) webhookRoutes() {
	own := g.section("Webhooks", sessions)
	own.prefix += "/me"
	for _, s := range []section{own, g.section("Webhooks", admins)} {
		route(s, "GET /webhooks", "List webhooks", g.listWebhooks)
		route(s, "POST /webhooks", "Register a webhook; its secret is shown only now", g.registerWebhook, 201)
		route(s, "GET /webhooks/{id}", "Get a webhook", g.getWebhook)
		route(s, "DELETE /webhooks/{id}", "Delete a webhook", g.deleteWebhook, 204)
		route(s, "POST /webhooks/{id}/rotate", "Replace the secret; the old one signs too for a day", g.rotateWebhook)
		route(s, "POST /webhooks/{id}/enable", "Send again to a webhook that answered 410", g.enableWebhook)
		route(s, "GET /webhooks/{id}/deliveries", "List a webhook's deliveries, newest first", g.listDeliveries)
		route(s, "POST /webhooks/{id}/deliveries/{delivery_id}/redeliver", "Send a delivery again now", g.redeliver, 202)
	}
}

// OfWebhook is part of every request about one webhook.
type OfWebhook struct {
	ID id `path:"id"`
}

type webhookView struct {
	ID        string                `json:"id"`
	Secret    string                `json:"secret,omitzero" doc:"Only when it is made"`
	URL       string                `json:"url"`
	Events    []notifications.Topic `json:"events" enum:"order.updated,shipment.requested"`
	Disabled  bool                  `json:"disabled" doc:"The receiver answered 410"`
	CreatedAt time.Time             `json:"created_at"`
}

func showWebhook(e notifications.Endpoint) webhookView {
	return webhookView{ID: e.ID, URL: e.URL, Events: e.Topics, Disabled: e.Disabled, CreatedAt: e.CreatedAt.UTC()}
}

func withSecret(e notifications.Endpoint, secret string, err error) (*confidential[webhookView], error) {
	view := showWebhook(e)
	view.Secret = secret
	return confide(view, err)
}

func (g *gateway) listWebhooks(ctx context.Context, in *Paged[keyCursor]) (*reply[list[webhookView]], error) {
	found, err := g.Notifications.Endpoints(ctx, callOf(ctx).customer, in.After.key, in.fetch())
	return answer(listOf(found, in.Limit, showWebhook, func(e notifications.Endpoint) string { return afterKey(e.ID) }), err)
}

type newWebhook struct {
	URL    text   `json:"url" minLength:"1" maxLength:"2000"`
	Events []text `json:"events,omitzero" maxItems:"10" doc:"order.updated and, for the shop, shipment.requested; all if left out"`
}

func (g *gateway) registerWebhook(ctx context.Context, in *sent[newWebhook]) (*confidential[webhookView], error) {
	topics := database.Column(in.Body.Events, func(t *text) notifications.Topic { return notifications.Topic(*t) })
	return withSecret(g.Notifications.Register(ctx, callOf(ctx).customer, string(in.Body.URL), topics))
}

func (g *gateway) getWebhook(ctx context.Context, in *OfWebhook) (*reply[webhookView], error) {
	e, err := g.Notifications.Endpoint(ctx, callOf(ctx).customer, string(in.ID))
	return answer(showWebhook(e), err)
}

func (g *gateway) deleteWebhook(ctx context.Context, in *OfWebhook) (*nothing, error) {
	return &nothing{}, g.Notifications.Delete(ctx, callOf(ctx).customer, string(in.ID))
}

func (g *gateway) rotateWebhook(ctx context.Context, in *OfWebhook) (*confidential[webhookView], error) {
	return withSecret(g.Notifications.Rotate(ctx, callOf(ctx).customer, string(in.ID)))
}

func (g *gateway) enableWebhook(ctx context.Context, in *OfWebhook) (*reply[webhookView], error) {
	e, err := g.Notifications.Enable(ctx, callOf(ctx).customer, string(in.ID))
	return answer(showWebhook(e), err)
}

type deliveryView struct {
	ID            string               `json:"id"`
	MessageID     string               `json:"message_id" doc:"What is sent as webhook-id"`
	Type          notifications.Topic  `json:"type" enum:"order.updated,shipment.requested"`
	Order         string               `json:"order_id"`
	Version       int64                `json:"version,omitzero" doc:"The order's, for order.updated"`
	OccurredAt    time.Time            `json:"occurred_at"`
	Status        notifications.Status `json:"status" enum:"pending,delivered,failed"`
	Attempts      int                  `json:"attempts"`
	LastAttemptAt *time.Time           `json:"last_attempt_at"`
	NextAttemptAt *time.Time           `json:"next_attempt_at"`
	Answer        *int                 `json:"response_status" doc:"Of the last finished attempt, if it was answered"`
	Failure       *string              `json:"error" doc:"Why that attempt failed"`
}

func showDelivery(d notifications.Delivery) deliveryView {
	return deliveryView{
		ID: strconv.FormatInt(d.ID, 10), MessageID: d.WebhookID(), Type: d.Topic, Order: d.Order, Version: d.Version, OccurredAt: d.At.UTC(),
		Status: d.Status, Attempts: d.Attempts, LastAttemptAt: inUTC(d.AttemptedAt), NextAttemptAt: inUTC(d.DueAt),
		Answer: orNull(d.Answer), Failure: orNull(d.Failure),
	}
}

func inUTC(t *time.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC())
}

type listDeliveries struct {
	OfWebhook
	Paged[positionCursor]
	Status notifications.Status `query:"status" enum:"pending,delivered,failed"`
}

func (g *gateway) listDeliveries(ctx context.Context, in *listDeliveries) (*reply[list[deliveryView]], error) {
	found, err := g.Notifications.Deliveries(ctx, callOf(ctx).customer, string(in.ID), in.Status, in.After.position, in.fetch())
	return answer(listOf(found, in.Limit, showDelivery, func(d notifications.Delivery) string { return afterPosition(d.ID) }), err)
}

type redeliver struct {
	OfWebhook
	Delivery int64 `path:"delivery_id"`
}

func (g *gateway) redeliver(ctx context.Context, in *redeliver) (*reply[deliveryView], error) {
	d, err := g.Notifications.Redeliver(ctx, callOf(ctx).customer, string(in.ID), in.Delivery)
	return answer(showDelivery(d), err)
}
