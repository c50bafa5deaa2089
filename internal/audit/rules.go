package audit

import "strings"

// A link says that an order with some event also has, in a service's log, one of several others.
type link struct {
	service string
	oneOf   []string
	when    func(*trail) bool // nil is always
}

func in(service string, oneOf ...string) link { return link{service: service, oneOf: oneOf} }

func (l link) only(when func(*trail) bool) link {
	l.when = when
	return l
}

func (l link) broken(t *trail) bool { return !t.has(l.oneOf...) && (l.when == nil || l.when(t)) }

func (l link) String() string { return strings.Join(l.oneOf, " or ") }

// effects are what must follow from an event, once it has been delivered to the service.
var effects = map[string][]link{
	"OrderSubmitted":        {in(inventory, "StockReserved", "StockReservationFailed")},
	"PaymentRequested":      {in(wallet, "PaymentProcessed", "PaymentFailed")},
	"ShipmentRequested":     {in(shipping, "ShipmentDispatched", "ShipmentQueued", "ShipmentCancelled")},
	"CancellationRequested": {in(shipping, "ShipmentCancelled", "ShipmentDispatched", "ShipmentFailed")},
	"OrderCompleted":        {in(inventory, "StockCommitted"), in(wallet, "PaymentCaptured"), in(invoicing, "InvoiceIssued")},
	"OrderFailed": {
		in(inventory, "StockReleased"), in(wallet, "PaymentRefunded", "PaymentVoided"),
		in(shipping, "ShipmentCancelled", "ShipmentDispatched", "ShipmentFailed").only(forced),
	},

	"StockReserved":          {in(orders, "PaymentRequested", "OrderFailed")},
	"StockReservationFailed": {in(orders, "OrderFailed")},
	"StockReleased":          {in(orders, "ReleaseConfirmed")},
	"PaymentProcessed":       {in(orders, "ShipmentRequested", "OrderFailed")},
	"PaymentFailed":          {in(orders, "OrderFailed")},
	"PaymentRefunded":        {in(orders, "RefundConfirmed")},
	"PaymentVoided":          {in(orders, "RefundConfirmed")},
	"ShipmentDispatched":     {in(orders, "OrderCompleted", "DispatchedAfterFailure")},
	"ShipmentFailed":         {in(orders, "OrderFailed")},
	"ShipmentCancelled":      {in(orders, "OrderFailed")},
}

// causes are what must have come before an event.
var causes = map[string][]link{
	"PaymentRequested":       {in(inventory, "StockReserved")},
	"ShipmentRequested":      {in(orders, "PaymentRequested"), in(wallet, "PaymentProcessed")},
	"CancellationRequested":  {in(orders, "ShipmentRequested")},
	"OrderCompleted":         {in(orders, "ShipmentRequested"), in(shipping, "ShipmentDispatched")},
	"OrderFailed":            {in(shipping, "ShipmentFailed", "ShipmentCancelled").only(leftToShipping)},
	"ReleaseRequested":       {in(orders, "OrderFailed")},
	"RefundRequested":        {in(orders, "OrderFailed")},
	"ReleaseConfirmed":       {in(inventory, "StockReleased")},
	"RefundConfirmed":        {in(wallet, "PaymentRefunded", "PaymentVoided")},
	"DispatchedAfterFailure": {in(orders, "OrderFailed"), in(shipping, "ShipmentDispatched")},
	"IncidentAcknowledged":   {in(orders, "DispatchedAfterFailure")},

	"StockCommitted":     {in(orders, "OrderCompleted"), in(inventory, "StockReserved")},
	"StockReleased":      {in(orders, "OrderFailed")},
	"PaymentProcessed":   {in(orders, "PaymentRequested")},
	"PaymentFailed":      {in(orders, "PaymentRequested")},
	"PaymentCaptured":    {in(orders, "OrderCompleted"), in(wallet, "PaymentProcessed")},
	"PaymentRefunded":    {in(orders, "OrderFailed"), in(wallet, "PaymentProcessed")},
	"PaymentVoided":      {in(orders, "OrderFailed")},
	"ShipmentQueued":     {in(orders, "ShipmentRequested")},
	"ShipmentDispatched": {in(orders, "ShipmentRequested")},
	"ShipmentFailed":     {in(shipping, "ShipmentQueued")},
	"ShipmentCancelled":  {in(orders, "CancellationRequested", "OrderFailed")},
	"InvoiceIssued":      {in(orders, "OrderCompleted")},

	"GoodsReturned":    {in(wallet, "PaymentCaptured")},
	"OrderReturned":    {in(orders, "OrderCompleted")},
	"StockReturned":    {in(inventory, "StockCommitted")},
	"CreditNoteIssued": {in(invoicing, "InvoiceIssued")},
}

// rivals are what an order with an event cannot also have. Each pair is listed once.
var rivals = map[string][]string{
	"OrderFailed":            {"OrderCompleted"},
	"StockReservationFailed": {"StockReserved"},
	"StockReleased":          {"StockCommitted"},
	"PaymentFailed":          {"PaymentProcessed"},
	"PaymentVoided":          {"PaymentProcessed"},
	"PaymentRefunded":        {"PaymentCaptured"},
	"ShipmentFailed":         {"ShipmentDispatched"},
	"ShipmentCancelled":      {"ShipmentDispatched", "ShipmentFailed"},
}

// repeatable are the events that an order may have more than once.
var repeatable = map[string]bool{
	"IncidentAcknowledged": true, "GoodsReturned": true, "OrderReturned": true, "StockReturned": true, "CreditNoteIssued": true, "CreditDeferred": true,
}

func forced(t *trail) bool { return t.has("OrderFailed") && t.first["OrderFailed"].Reason == "forced" }

// leftToShipping reports whether only shipping's answer can end the order.
func leftToShipping(t *trail) bool { return t.has("ShipmentRequested") && !forced(t) }
