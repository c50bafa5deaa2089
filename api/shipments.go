package api

import (
	"context"
	"slices"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/aggregates/shipment"
	"example.com/till/services/orders"
	"example.com/till/services/shipping"
)

func (g *gateway) shipmentRoutes() {
	route(g.section("Shipments", owners), "GET /shipments/track/{tracking_number}", "Find your shipment by its tracking number", g.trackShipment)
	admin := g.section("Shipments", admins)
	route(admin, "GET /shipments", "List shipments, oldest first", g.listShipments)
	route(admin, "POST /shipments/{order_id}/dispatch", "Record a dispatch; hand the parcel over only on success", g.dispatchShipment)
	route(admin, "POST /shipments/{order_id}/fail", "Record that a shipment cannot be sent", g.failShipment)
}

type shipmentView struct {
	Order          string          `json:"order_id"`
	Customer       string          `json:"customer_id"`
	Status         shipment.Status `json:"status" enum:"pending,dispatched,failed,cancelled"`
	TrackingNumber *string         `json:"tracking_number"`
	Reason         string          `json:"reason,omitzero" doc:"The warehouse's, for a failed shipment"`
	Lines          []lineView      `json:"lines" doc:"The manual lines, or all if there are none"`
	ShipTo         object          `json:"ship_to" nullable:"true"`
	Reference      *string         `json:"reference"`
}

func (s shipmentView) lineCount() int { return len(s.Lines) }

// shipments joins each shipment with its order, which holds the lines and the address.
func (g *gateway) shipments(ctx context.Context, ids ...string) ([]shipmentView, error) {
	parcels, err := g.Shipping.GetAll(ctx, ids...)
	if err != nil {
		return nil, err
	}
	placed, err := g.Orders.GetAll(ctx, ids...)
	views := make([]shipmentView, len(placed))
	for i, o := range placed {
		views[i] = showShipment(parcels[i], o)
	}
	return views, err
}

func showShipment(s shipping.Shipment, o orders.Order) shipmentView {
	return shipmentView{
		Order: o.ID, Customer: o.Customer, Status: s.Status, TrackingNumber: orNull(s.TrackingNumber),
		Reason: s.Reason, Lines: showLines(toPack(o.Order)), ShipTo: objectOf(o.ShipTo), Reference: orNull(o.Reference),
	}
}

// toPack keeps a warehouse from sending what the customer gets as a holding.
func toPack(o order.Order) []events.Line {
	if parcel := o.Parcel(); parcel != nil {
		return parcel
	}
	return o.Lines
}

type trackShipment struct {
	TrackingNumber text `path:"tracking_number" maxLength:"200"`
}

func (g *gateway) trackShipment(ctx context.Context, in *trackShipment) (*reply[shipmentView], error) {
	order, err := g.Shipping.Track(ctx, callOf(ctx).customer, string(in.TrackingNumber))
	if err != nil {
		return nil, err
	}
	views, err := g.shipments(ctx, order)
	if err != nil {
		return nil, err
	}
	return answer(views[0], nil)
}

type listShipments struct {
	Paged[positionCursor]
	Status shipment.Status `query:"status" enum:"pending,dispatched,failed,cancelled"`
}

func (g *gateway) listShipments(ctx context.Context, in *listShipments) (*reply[list[shipmentView]], error) {
	refs, err := g.Shipping.List(ctx, in.Status, in.After.position, in.fetch())
	if err != nil {
		return nil, err
	}
	return answer(fill(refs, in.Limit, func(ids []string) ([]shipmentView, error) {
		views, err := g.shipments(ctx, ids...)
		return slices.DeleteFunc(views, func(s shipmentView) bool { return in.Status != "" && s.Status != in.Status }), err
	}))
}

// OfShipment is part of every request about one shipment.
type OfShipment struct {
	Order uuidParam `path:"order_id"`
}

// A decisionView comes from shipping alone, so the warehouse gets its answer even if orders is down.
type decisionView struct {
	Order          string          `json:"order_id"`
	Status         shipment.Status `json:"status" enum:"dispatched,failed"`
	TrackingNumber *string         `json:"tracking_number"`
}

type dispatch struct {
	TrackingNumber text `json:"tracking_number" minLength:"1" maxLength:"200"`
}

type dispatchShipment struct {
	OfShipment
	Body dispatch
}

func (g *gateway) dispatchShipment(ctx context.Context, in *dispatchShipment) (*reply[decisionView], error) {
	order, trackingNumber := string(in.Order), string(in.Body.TrackingNumber)
	return answer(decisionView{order, shipment.Dispatched, &trackingNumber}, g.Shipping.Dispatch(ctx, order, trackingNumber))
}

type failShipment struct {
	OfShipment
	Body *because
}

func (g *gateway) failShipment(ctx context.Context, in *failShipment) (*reply[decisionView], error) {
	order := string(in.Order)
	return answer(decisionView{order, shipment.Failed, nil}, g.Shipping.Fail(ctx, order, in.Body.reason()))
}
