// Package api is the gateway: it authenticates a request, checks its fields, and calls the
// owning service in process. Bad input changes nothing, and no internal detail leaves in an answer.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"
	"golang.org/x/sync/semaphore"

	"example.com/till/aggregates/value"
	"example.com/till/eventstore"
	"example.com/till/internal/audit"
	"example.com/till/internal/broker"
	"example.com/till/internal/inspect"
	"example.com/till/services/catalog"
	"example.com/till/services/identity"
	"example.com/till/services/inventory"
	"example.com/till/services/invoicing"
	"example.com/till/services/notifications"
	"example.com/till/services/orders"
	"example.com/till/services/shipping"
	"example.com/till/services/wallet"
)

// A Shop is all that the gateway calls.
type Shop struct {
	Orders    *orders.Service
	Inventory *inventory.Service
	Wallet    *wallet.Service
	Shipping  *shipping.Service
	Invoicing *invoicing.Service
	Catalog   *catalog.Service
	Identity  *identity.Service

	Notifications *notifications.Service
	Accounts      *identity.Accounts

	Logs    inspect.Logs
	Audit   func(context.Context) (audit.Report, error)
	Metrics http.Handler

	Relays     []*eventstore.Relay
	Carriers   []eventstore.Subscription // what moves events between services: the relays, or a broker's two ends
	Broker     broker.Transport          // nil without one
	Unreadable []broker.Unreadable

	RateLimits RateLimits

	Version    string
	Currency   string
	OrderLimit value.Amount
}

type gateway struct {
	Shop
	logger *slog.Logger
	router *chi.Mux
	api    huma.API

	stopping context.Context

	requests, bodies, auditing *semaphore.Weighted
	streams                    streamCounts
}

// New returns the handler of every route. When stopping ends, so do the answers that would otherwise go on.
func New(stopping context.Context, shop Shop, logger *slog.Logger) http.Handler {
	configureHuma()
	g := &gateway{
		Shop: shop, logger: logger, router: chi.NewRouter(), stopping: stopping,
		requests: semaphore.NewWeighted(maxInFlight), bodies: semaphore.NewWeighted(bodyPlaces),
		auditing: semaphore.NewWeighted(1),
	}
	g.router.Use(pages, publicCatalog, g.limitRates)
	g.router.NotFound(noRoute)
	g.router.MethodNotAllowed(g.noMethod)
	g.api = humachi.New(g.router, humaConfig(shop.Version))

	g.orderRoutes()
	g.walletRoutes()
	g.productRoutes()
	g.stockRoutes()
	g.customerRoutes()
	g.accountRoutes()
	g.keyRoutes()
	g.shipmentRoutes()
	g.returnRoutes()
	g.invoiceRoutes()
	g.webhookRoutes()
	g.ledgerRoutes()
	g.bookRoutes()
	g.inspectionRoutes()
	g.subscriptionRoutes()
	g.deadLetterRoutes()
	g.consoleRoutes()
	g.healthRoutes()
	g.showExamples()
	return g
}

// These settings exist only as huma's package variables.
var configureHuma = sync.OnceFunc(func() {
	huma.ValidateStrictCasing = true
	huma.DefaultArrayNullable = false
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		return problemOf(status, message, causes)
	}
	huma.NewErrorWithContext = func(ctx huma.Context, status int, message string, causes ...error) huma.StatusError {
		p := problemOf(status, message, causes)
		r, w := humachi.Unwrap(ctx)
		p.attach(w, r)
		return p
	}
})

func humaConfig(version string) huma.Config {
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI: "3.1.0",
			Info:    &huma.Info{Title: "Till", Version: version, Description: "Checkout for shops that sell for prepaid credit."},
			Components: &huma.Components{
				Schemas: huma.NewMapRegistry("#/components/schemas/", schemaName),
				SecuritySchemes: map[string]*huma.SecurityScheme{
					"key":    {Type: "apiKey", In: "header", Name: keyHeader},
					"bearer": {Type: "http", Scheme: "bearer"},
				},
			},
		},
		OpenAPIPath:   "/openapi",
		Formats:       map[string]huma.Format{"application/json": strictJSON, "json": strictJSON},
		DefaultFormat: "application/json",
	}
}
