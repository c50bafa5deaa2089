package audit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An event is a row of a log.
type event struct {
	service, stream, name string
	family, id            string // the stream is "family-id"
	position, version     int64
	cause                 string // "service:position" of the event that it reacts to
	recordedAt            time.Time
	fault                 error // why it cannot be read
	payload
}

// A payload has the fields of every type of event. Each type leaves most of them zero.
type payload struct {
	ID       string `json:"id"`
	Order    string `json:"order_id"`
	Customer string `json:"customer_id"`
	SKU      string `json:"sku"`

	Lines    []line    `json:"lines"`
	Items    []item    `json:"items"`
	Total    number    `json:"total"`
	Reason   string    `json:"reason"`
	Tracking string    `json:"tracking_number"`
	PlacedAt time.Time `json:"placed_at"`
	Deadline time.Time `json:"deadline"`

	Kind    string `json:"kind"`
	Amount  number `json:"amount"`
	Balance number `json:"balance"`
	Against string `json:"against"`
	Source  string `json:"source"`

	Quantity    number `json:"quantity"`
	Available   number `json:"available"`
	Held        number `json:"held"`
	AverageCost number `json:"average_cost"`

	Sequence  int64  `json:"sequence"`
	Restock   bool   `json:"restock"`
	UnitPrice number `json:"unit_price"`
	Proceeds  number `json:"proceeds"`
	Untracked bool   `json:"untracked"`
	Taken     number `json:"taken"`
	Lost      number `json:"lost"`

	InvoiceNumber int64     `json:"invoice_number"`
	Return        string    `json:"return_id"`
	Number        int64     `json:"number"`
	Currency      string    `json:"currency"`
	IssuedAt      time.Time `json:"issued_at"`

	Name           string         `json:"name"`
	Price          number         `json:"price"`
	Step           number         `json:"step"`
	Fulfilment     string         `json:"fulfilment"`
	BuybackPrice   *number        `json:"buyback_price"`
	MaxPerCustomer *number        `json:"max_per_customer"`
	Attributes     jsontext.Value `json:"attributes"`
	TrackStock     bool           `json:"track_stock"`
	Active         bool           `json:"active"`
}

// A line is a product in an order or an invoice.
type line struct {
	SKU            string `json:"sku"`
	Name           string `json:"name"`
	Quantity       number `json:"quantity"`
	UnitPrice      number `json:"unit_price"`
	Total          number `json:"total"`
	MaxPerCustomer number `json:"max_per_customer"`
	Manual         bool   `json:"manual"`
	Untracked      bool   `json:"untracked"`
}

// An item is a product in a reservation.
type item struct {
	SKU       string `json:"sku"`
	Quantity  number `json:"quantity"`
	Untracked bool   `json:"untracked"`
	Limited   bool   `json:"limited"`
}

func (e *event) String() string { return fmt.Sprintf("%s at position %d", e.name, e.position) }

func (e *event) decode(schemaVersion int16, data []byte) error {
	e.family, e.id, _ = strings.Cut(e.stream, "-")
	if e.id == "" || !slices.Contains(vocabulary[family{e.service, e.family}], e.name) {
		return errors.New("no such type belongs in this stream")
	}
	if schemaVersion != 1 {
		return fmt.Errorf("schema version %d is unknown", schemaVersion)
	}
	if err := json.Unmarshal(data, &e.payload); err != nil {
		return err
	}
	if min(e.Amount, e.Quantity, e.Total, e.Proceeds, e.Taken, e.Lost) < 0 {
		return errors.New("its amount or quantity is negative")
	}
	return nil
}

// A family is the streams of one service whose names start alike.
type family struct{ service, name string }

// vocabulary is every type of event that the auditor knows, by the streams that it may be in.
var vocabulary = map[family][]string{
	{orders, "order"}: {
		"OrderSubmitted", "PaymentRequested", "ShipmentRequested", "OrderCompleted", "CancellationRequested", "OrderFailed",
		"ReleaseRequested", "RefundRequested", "ReleaseConfirmed", "RefundConfirmed", "DispatchedAfterFailure", "IncidentAcknowledged",
		"OrderReturned",
	},
	{inventory, "reservation"}: {"StockReserved", "StockCommitted", "StockReservationFailed", "StockReleased", "StockReturned"},
	{inventory, "stock"}:       {"StockHeld", "StockFreed", "StockReceived", "StockWrittenOff", "StockRestocked"},
	{inventory, "allowance"}:   {"AllowanceUsed", "AllowanceRestored"},
	{inventory, "receipt"}:     {"AdjustmentRecorded"},
	{inventory, "writeoff"}:    {"AdjustmentRecorded"},
	{inventory, "restock"}:     {"AdjustmentRecorded"},
	{wallet, "payment"}:        {"PaymentProcessed", "PaymentCaptured", "PaymentFailed", "PaymentRefunded", "PaymentVoided", "GoodsReturned"},
	{wallet, "wallet"}:         {"WalletDebited", "WalletCredited"},
	{wallet, "deposit"}:        {"TransferRecorded", "DepositReversed", "LossBooked"},
	{wallet, "withdrawal"}:     {"TransferRecorded"},
	{wallet, "holding"}:        {"HoldingCredited", "HoldingDebited"},
	{wallet, "consumption"}:    {"HoldingConsumed"},
	{wallet, "sale"}:           {"HoldingSold"},
	{wallet, "return"}:         {"ReturnRecorded"},
	{shipping, "shipment"}:     {"ShipmentDispatched", "ShipmentQueued", "ShipmentFailed", "ShipmentCancelled"},
	{invoicing, "invoice"}:     {"InvoiceIssued", "CreditNoteIssued", "CreditDeferred"},
	{invoicing, "counter"}:     {"NumberTaken"},
	{catalog, "product"}:       {"ProductListed"},
}
