package api

import "example.com/till/services/identity"

type (
	scope  = identity.Scope
	scopes = []scope
)

const (
	mayRead    = identity.Read
	mayStock   = identity.Catalog
	mayShip    = identity.Fulfilment
	mayPay     = identity.Money
	mayOperate = identity.Operations
)

var anyScope = scopes{mayRead, mayStock, mayShip, mayPay, mayOperate}

// routeScopes has every route that an admin key can call, with the scopes of which a limited key needs
// one. X-Customer-Id changes nothing about that. A route that is missing here takes no limited key.
var routeScopes = map[string]scopes{
	// For unlimited keys alone, since these give out powers or use a customer's.
	"GET /api/v1/admin/keys":                 {},
	"POST /api/v1/admin/keys":                {},
	"DELETE /api/v1/admin/keys/{key_id}":     {},
	"POST /api/v1/admin/customers/{id}/keys": {},
	"DELETE /api/v1/admin/customers/{id}":    {},
	"POST /api/v1/orders":                    {},
	"POST /api/v1/me/holdings/{sku}/consume": {},
	"POST /api/v1/desk/sell":                 {},

	"GET /api/v1/admin/me": anyScope,

	"GET /api/v1/admin/products":                   {mayRead, mayStock},
	"GET /api/v1/admin/products/{sku}":             {mayRead, mayStock},
	"PUT /api/v1/admin/products/{sku}":             {mayStock},
	"POST /api/v1/admin/products/{sku}/receipts":   {mayStock},
	"POST /api/v1/admin/products/{sku}/write-offs": {mayStock},

	"GET /api/v1/admin/shipments":                      {mayRead, mayShip},
	"GET /api/v1/shipments/track/{tracking_number}":    {mayRead, mayShip},
	"POST /api/v1/admin/shipments/{order_id}/dispatch": {mayShip},
	"POST /api/v1/admin/shipments/{order_id}/fail":     {mayShip},

	"GET /api/v1/admin/customers":                   {mayRead, mayPay},
	"GET /api/v1/admin/customers/{id}":              {mayRead, mayPay},
	"GET /api/v1/me/wallet":                         {mayRead, mayPay},
	"GET /api/v1/me/ledger":                         {mayRead, mayPay},
	"GET /api/v1/me/holdings":                       {mayRead, mayPay},
	"GET /api/v1/orders/{id}/invoice":               {mayRead, mayPay},
	"GET /api/v1/admin/invoices":                    {mayRead, mayPay},
	"GET /api/v1/admin/invoices/newest":             {mayRead, mayPay},
	"GET /api/v1/admin/journal":                     {mayRead, mayPay},
	"GET /api/v1/admin/trial-balance":               {mayRead, mayPay},
	"PUT /api/v1/admin/customers/{id}":              {mayPay},
	"POST /api/v1/admin/customers/{id}/deposits":    {mayPay},
	"POST /api/v1/admin/customers/{id}/withdrawals": {mayPay},
	"POST /api/v1/admin/deposits/{id}/reverse":      {mayPay},
	"POST /api/v1/admin/orders/{id}/returns":        {mayPay},

	"GET /api/v1/orders":              {mayRead, mayPay, mayOperate},
	"GET /api/v1/orders/{id}":         {mayRead, mayPay, mayOperate},
	"GET /api/v1/orders/{id}/updates": {mayRead, mayPay, mayOperate},
	"GET /api/v1/admin/orders":        {mayRead, mayPay, mayOperate},

	"GET /metrics":                                                        {mayRead, mayOperate},
	"GET /api/v1/admin/stats":                                             {mayRead, mayOperate},
	"GET /api/v1/admin/stats/activity":                                    {mayRead, mayOperate},
	"GET /api/v1/admin/audit":                                             {mayRead, mayOperate},
	"GET /api/v1/admin/orders/{id}/timeline":                              {mayRead, mayOperate},
	"GET /api/v1/admin/customers/{id}/keys":                               {mayRead, mayOperate},
	"GET /api/v1/admin/services/{service}/events":                         {mayRead, mayOperate},
	"GET /api/v1/admin/services/{service}/streams":                        {mayRead, mayOperate},
	"GET /api/v1/admin/services/{service}/streams/{stream}":               {mayRead, mayOperate},
	"GET /api/v1/admin/services/{service}/streams/{stream}/state":         {mayRead, mayOperate},
	"GET /api/v1/admin/subscriptions":                                     {mayRead, mayOperate},
	"GET /api/v1/admin/dead-letters":                                      {mayRead, mayOperate},
	"GET /api/v1/admin/projections":                                       {mayRead, mayOperate},
	"GET /api/v1/admin/webhooks":                                          {mayRead, mayOperate},
	"GET /api/v1/admin/webhooks/{id}":                                     {mayRead, mayOperate},
	"GET /api/v1/admin/webhooks/{id}/deliveries":                          {mayRead, mayOperate},
	"POST /api/v1/orders/{id}/cancel":                                     {mayOperate},
	"POST /api/v1/admin/orders/{id}/fail":                                 {mayOperate},
	"POST /api/v1/admin/orders/{id}/acknowledge":                          {mayOperate},
	"DELETE /api/v1/admin/customers/{id}/keys/{key_id}":                   {mayOperate},
	"POST /api/v1/admin/subscriptions/{name}/pause":                       {mayOperate},
	"POST /api/v1/admin/subscriptions/{name}/resume":                      {mayOperate},
	"POST /api/v1/admin/dead-letters/{id}/retry":                          {mayOperate},
	"POST /api/v1/admin/dead-letters/{id}/discard":                        {mayOperate},
	"POST /api/v1/admin/projections/{name}/rebuild":                       {mayOperate},
	"POST /api/v1/admin/webhooks":                                         {mayOperate},
	"DELETE /api/v1/admin/webhooks/{id}":                                  {mayOperate},
	"POST /api/v1/admin/webhooks/{id}/rotate":                             {mayOperate},
	"POST /api/v1/admin/webhooks/{id}/enable":                             {mayOperate},
	"POST /api/v1/admin/webhooks/{id}/deliveries/{delivery_id}/redeliver": {mayOperate},
}
