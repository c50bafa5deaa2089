package audit_test

import (
	"fmt"
	"testing"

	"example.com/till/internal/audit"
)

// A fault is statements for a service's database, and the violation that they must cause there.
type fault struct{ name, statements, kind, subject string }

const nobody = "00000000-0000-4000-8000-000000000000"

// Of several events of the type in the stream, these helpers take the last.
func last(stream, eventType string) string {
	return fmt.Sprintf(`position = (SELECT max(position) FROM events WHERE stream = '%s' AND type = '%s');`, stream, eventType)
}

func removed(stream, eventType string) string {
	return `DELETE FROM events WHERE ` + last(stream, eventType)
}

func altered(stream, eventType, members string) string {
	return `UPDATE events SET data = (data::jsonb || '{` + members + `}')::json WHERE ` + last(stream, eventType)
}

func repeated(stream, eventType string) string {
	return `INSERT INTO events SELECT position + 1000, version + 1000, now(), 1, stream, type, '', '', '', '', '', data
		FROM events WHERE ` + last(stream, eventType)
}

var faults = map[string][]fault{
	"wallet": {
		{"a wrong balance", altered("wallet-{ada}", "WalletDebited", `"balance": "5.00"`), audit.RunningTotal, "wallet-{ada}"},
		{"money from nowhere", appended("wallet-eve", "WalletCredited", `{"customer_id": "eve", "amount": "1", "balance": "9"}`), audit.MoneySum, "accounts"},
		{"an overdraft", appended("wallet-eve", "WalletDebited", `{"customer_id": "eve", "amount": "1", "balance": "-1"}`), audit.BelowZero, "wallet-eve"},
		{"an entry in another's wallet", altered("wallet-{ada}", "WalletDebited", `"customer_id": "eve"`), audit.Mismatch, "wallet-{ada}"},
		{"an entry without its deposit", removed("deposit-{deposit}", "TransferRecorded"), audit.Unpaired, "wallet-{ada}"},
		{"a deposit from another source", altered("deposit-{deposit}", "TransferRecorded", `"source": "gift"`), audit.Unpaired, "deposit-{deposit}"},
		{"a deposit made twice", repeated("deposit-{deposit}", "TransferRecorded"), audit.Duplicate, "deposit-{deposit}"},
		{"a charge without its entry", `DELETE FROM events WHERE type = 'WalletDebited' AND data->>'order_id' = '{bought}'`, audit.Unpaired, "payment-{bought}"},
		{"a refund without its entry", `DELETE FROM events WHERE type = 'WalletCredited' AND data->>'order_id' = '{cancelled}'`, audit.Unpaired, "payment-{cancelled}"},
		{"money left in escrow", altered("payment-{bought}", "PaymentCaptured", `"amount": "1.00"`), audit.Escrow, "escrow"},
		{"a second charge", repeated("payment-{bought}", "PaymentProcessed"), audit.Duplicate, "{bought}"},
		{"a second refund", repeated("payment-{cancelled}", "PaymentRefunded"), audit.Duplicate, "{cancelled}"},
		{"a charge of another amount", altered("payment-{waiting}", "PaymentProcessed", `"amount": "1.00"`), audit.Mismatch, "{waiting}"},
		{"a charge to another customer", altered("payment-{waiting}", "PaymentProcessed", `"customer_id": "eve"`), audit.Mismatch, "{waiting}"},
		{"a completion never captured", removed("payment-{shipped}", "PaymentCaptured"), audit.MissingEffect, "{shipped}"},
		{"a failure never refunded", removed("payment-{cancelled}", "PaymentRefunded"), audit.MissingEffect, "{cancelled}"},
		{"an open order captured", appended("payment-{waiting}", "PaymentCaptured", `{}`), audit.MissingCause, "{waiting}"},
		{"a capture refunded", appended("payment-{bought}", "PaymentRefunded", `{}`), audit.Contradiction, "{bought}"},
		{"a charge without an order", appended("payment-"+nobody, "PaymentProcessed", `{}`), audit.Orphan, nobody},
		{"holdings never credited", `DELETE FROM events WHERE type = 'HoldingCredited' AND correlation_id = '{bought}'`, audit.Mismatch, "{bought}"},
		{"holdings credited twice", repeated("holding-{ada}-{gold}", "HoldingCredited"), audit.Unpaired, "holding-{ada}-{gold}"},
		{"a wrong holding", altered("holding-{ada}-{gold}", "HoldingCredited", `"held": "9"`), audit.RunningTotal, "holding-{ada}-{gold}"},
		{"a consumption of nothing", removed("holding-{ada}-{gold}", "HoldingDebited"), audit.Unpaired, "consumption-{consumption}"},
		{"a capture of other prices", altered("payment-{kept}", "PaymentCaptured", `"lines": []`), audit.Mismatch, "{kept}"},
		{"more returned than bought", altered("payment-{kept}", "GoodsReturned", `"lines": [{"sku": "{gem}", "quantity": "6"}]`), audit.OverReturn, "{kept}"},
		{"a return made twice", repeated("payment-{returned}", "GoodsReturned"), audit.OverReturn, "{returned}"},
		{"a return rounded up", altered("payment-{kept}", "GoodsReturned", `"amount": "1.34", "lines": [{"sku": "{gem}", "quantity": "1", "total": "1.34"}]`), audit.Mismatch, "{kept}"},
		{"a return without its refund", `DELETE FROM events WHERE type = 'WalletCredited' AND data->>'id' = '{part}'`, audit.Unpaired, "payment-{kept}"},
		{"a return that left the holding", `DELETE FROM events WHERE type = 'HoldingDebited' AND correlation_id = '{kept}'`, audit.Mismatch, "{kept}"},
		{"a return without its record", removed("return-{rest}", "ReturnRecorded"), audit.Unpaired, "payment-{returned}"},
		{"a return of an open order", appended("payment-{waiting}", "GoodsReturned", `{}`), audit.MissingCause, "{waiting}"},
		{"a sale made twice", repeated("sale-{sale}", "HoldingSold"), audit.Duplicate, "sale-{sale}"},
		{"a sale above its price", altered("sale-{sale}", "HoldingSold", `"unit_price": "0.99"`), audit.Mismatch, "sale-{sale}"},
		{"a sale that left the holding", `DELETE FROM events WHERE type = 'HoldingDebited' AND correlation_id = '{sale}'`, audit.Unpaired, "sale-{sale}"},
		{"a sale never paid", `DELETE FROM events WHERE type = 'WalletCredited' AND correlation_id = '{sale}'`, audit.Unpaired, "sale-{sale}"},
		{"a second reversal", repeated("deposit-{charged back}", "DepositReversed"), audit.Duplicate, "deposit-{charged back}"},
		{"a reversal of another amount", altered("deposit-{charged back}", "DepositReversed", `"lost": "0"`), audit.Mismatch, "deposit-{charged back}"},
		{"a loss never booked", removed("deposit-{charged back}", "LossBooked"), audit.Unpaired, "deposit-{charged back}"},
		{"a wrong loss row", `UPDATE house_totals SET change = 0 WHERE account = 'losses'`, audit.ReadModel, "house_totals:0/losses"},
		{"an amount that is no number", altered("payment-{bought}", "PaymentCaptured", `"amount": "1e3"`), audit.Unreadable, "payment-{bought}"},
		{"a negative amount", altered("wallet-{ada}", "WalletDebited", `"amount": "-1"`), audit.Unreadable, "wallet-{ada}"},
		{"a wrong balance row", `UPDATE ledger_balances SET balance = balance + 0.001 WHERE account = 'revenue'`, audit.ReadModel, "ledger_balances:revenue"},
		{"a row in the wrong folio", `UPDATE house_totals SET folio = 1`, audit.ReadModel, "house_totals:1/revenue"},
		{"a wrong entry row", `UPDATE ledger_entries SET kind = 'refund' WHERE position = 1`, audit.ReadModel, "ledger_entries:1"},
		{"a surplus holding row", `INSERT INTO holdings VALUES ('eve', 'AU', 1, 1)`, audit.ReadModel, "holdings:eve-AU"},
		{"rows ahead of their position", `UPDATE projections SET position = 0`, audit.ReadModel, "ledger_balances:escrow"},
	},
	"inventory": {
		{"overselling", altered("stock-{mug}", "StockHeld", `"quantity": "500"`), audit.BelowZero, "stock-{mug}"},
		{"stock never freed", removed("stock-{mug}", "StockFreed"), audit.StockSum, "stock-{mug}"},
		{"stock never held", `DELETE FROM events WHERE type = 'StockHeld' AND correlation_id = '{waiting}'`, audit.Mismatch, "{waiting}"},
		{"stock freed by nobody", appended("stock-{mug}", "StockFreed", `{"quantity": "1"}`), audit.Unpaired, "stock-{mug}"},
		{"a wrong level", altered("stock-{gold}", "StockReceived", `"available": "1"`), audit.RunningTotal, "stock-{gold}"},
		{"a receipt without its record", removed("receipt-{receipt}", "AdjustmentRecorded"), audit.Unpaired, "stock-{gold}"},
		{"a record without its receipt", removed("stock-{gold}", "StockReceived"), audit.Unpaired, "receipt-{receipt}"},
		{"an allowance never restored", `DELETE FROM events WHERE type = 'AllowanceRestored'`, audit.Mismatch, "{unpaid}"},
		{"another's allowance", `UPDATE events SET stream = 'allowance-eve-{gold}' WHERE stream = 'allowance-{ada}-{gold}'`, audit.Mismatch, "{bought}"},
		{"a negative allowance", appended("allowance-eve-AU", "AllowanceRestored", `{"quantity": "1"}`), audit.BelowZero, "allowance-eve-AU"},
		{"other items committed", altered("reservation-{bought}", "StockCommitted", `"items": []`), audit.Mismatch, "{bought}"},
		{"a completion never committed", removed("reservation-{bought}", "StockCommitted"), audit.MissingEffect, "{bought}"},
		{"a failure never released", removed("reservation-{unpaid}", "StockReleased"), audit.MissingEffect, "{unpaid}"},
		{"a reservation without an order", appended("reservation-"+nobody, "StockReserved", `{}`), audit.Orphan, nobody},
		{"a return never heard", removed("reservation-{kept}", "StockReturned"), audit.MissingEffect, "{kept}"},
		{"a return heard twice", repeated("reservation-{returned}", "StockReturned"), audit.Duplicate, "{returned}"},
		{"a return restocked unasked", altered("reservation-{kept}", "StockReturned", `"restock": true`), audit.Mismatch, "{kept}"},
		{"a return never restocked", removed("stock-{gem}", "StockFreed"), audit.Mismatch, "{returned}"},
		{"a sale never restocked", `DELETE FROM events WHERE correlation_id = '{sale}'`, audit.MissingEffect, "{sale}"},
		{"a restock of more than was sold", altered("restock-{sale}", "AdjustmentRecorded", `"quantity": "2"`), audit.Mismatch, "restock-{sale}"},
		{"a restock without a sale", appended("restock-"+nobody, "AdjustmentRecorded", `{}`), audit.MissingCause, "restock-" + nobody},
		{"a wrong level row", `UPDATE stock_levels SET reserved = 0`, audit.ReadModel, "stock_levels:{mug}"},
		{"a log older than its consumer", `DELETE FROM events WHERE position > 5`, audit.LogShort, "inventory-to-orders"},
	},
	"shipping": {
		{"a second dispatch", repeated("shipment-{shipped}", "ShipmentDispatched"), audit.Duplicate, "{shipped}"},
		{"a refunded order dispatched", appended("shipment-{cancelled}", "ShipmentDispatched", `{}`), audit.ShippedAndRefunded, "{cancelled}"},
		{"a failure that left its parcel", removed("shipment-{cancelled}", "ShipmentCancelled"), audit.MissingEffect, "{cancelled}"},
		{"another tracking number", altered("shipment-{shipped}", "ShipmentDispatched", `"tracking_number": "T2"`), audit.Mismatch, "{shipped}"},
		{"a shipment without an order", appended("shipment-"+nobody, "ShipmentQueued", `{}`), audit.Orphan, nobody},
		{"a type in the wrong stream", appended("shipment-{bought}", "InvoiceIssued", `{}`), audit.Unreadable, "shipment-{bought}"},
		{"a wrong row", `UPDATE shipments SET status = 'pending'`, audit.ReadModel, "shipments:{shipped}"},
		{"a row twice", `INSERT INTO shipments SELECT -position, order_id, manual, customer_id, status FROM shipments WHERE NOT manual`, audit.ReadModel, "shipments:{bought}"},
	},
	"invoicing": {
		{"no invoice", removed("invoice-{bought}", "InvoiceIssued"), audit.MissingEffect, "{bought}"},
		{"a second invoice", repeated("invoice-{bought}", "InvoiceIssued"), audit.Duplicate, "{bought}"},
		{"another total", altered("invoice-{bought}", "InvoiceIssued", `"total": "1.00"`), audit.Mismatch, "{bought}"},
		{"other lines", altered("invoice-{bought}", "InvoiceIssued", `"lines": []`), audit.Mismatch, "{bought}"},
		{"a gap", altered("invoice-{shipped}", "InvoiceIssued", `"number": 70`), audit.Numbering, "invoice-{shipped}"},
		{"a number that nobody has", appended("counter-invoices", "NumberTaken", `{"number": 70}`), audit.Unpaired, "counter-invoices"},
		{"an invoice for a failure", appended("invoice-{unpaid}", "InvoiceIssued", `{}`), audit.MissingCause, "{unpaid}"},
		{"an invoice without an order", appended("invoice-"+nobody, "InvoiceIssued", `{}`), audit.Orphan, nobody},
		{"no credit note", removed("invoice-{returned}", "CreditNoteIssued"), audit.MissingEffect, "{returned}"},
		{"a second credit note", repeated("invoice-{kept}", "CreditNoteIssued"), audit.Duplicate, "{kept}"},
		{"a credit note of another total", altered("invoice-{kept}", "CreditNoteIssued", `"total": "9"`), audit.Mismatch, "{kept}"},
		{"a gap in the credit notes", altered("invoice-{kept}", "CreditNoteIssued", `"number": 70`), audit.Numbering, "invoice-{kept}"},
		{"a credit note without a return", appended("invoice-{bought}", "CreditNoteIssued", `{"sequence": 1}`), audit.MissingCause, "{bought}"},
		{"a wrong row", `UPDATE invoices SET total = 1`, audit.ReadModel, "invoices:{bought}"},
	},
	"orders": {
		{"a total that is not its lines'", altered("order-{unpaid}", "OrderSubmitted", `"lines": []`), audit.Mismatch, "{unpaid}"},
		{"a completion without a dispatch", appended("order-{waiting}", "OrderCompleted", `{}`), audit.MissingCause, "{waiting}"},
		{"a cause that was never stored", appended("order-{waiting}", "OrderCompleted", `{}`) +
			`UPDATE events SET causation_id = 'shipping:9999' WHERE actor = 'test'`, audit.MissingCause, "{waiting}"},
		{"a refund that shipping never allowed", appended("order-{waiting}", "OrderFailed", `{"reason": "timed_out"}`), audit.MissingCause, "{waiting}"},
		{"a failure revived", appended("order-{cancelled}", "OrderCompleted", `{}`), audit.Contradiction, "{cancelled}"},
		{"an answer ignored", removed("order-{unpaid}", "RefundConfirmed"), audit.MissingEffect, "{unpaid}"},
		{"a return not shown", removed("order-{returned}", "OrderReturned"), audit.MissingEffect, "{returned}"},
		{"a return shown with another amount", altered("order-{kept}", "OrderReturned", `"amount": "9"`), audit.Mismatch, "{kept}"},
		{"a payload that is no object", `UPDATE events SET data = '[]' WHERE ` + last("order-{bought}", "OrderSubmitted"), audit.Unreadable, "order-{bought}"},
		{"an unknown schema version", `UPDATE events SET schema_version = 2 WHERE stream = 'order-{bought}'`, audit.Unreadable, "order-{bought}"},
		{"a stray stream", appended("zebra", "OrderFailed", `{}`), audit.Unreadable, "zebra"},
		{"a wrong row", `UPDATE order_status SET deadline = NULL`, audit.ReadModel, "order_status:{waiting}"},
		{"a read model beyond the log", `UPDATE projections SET position = position + 1`, audit.LogShort, "order_status"},
	},
	"catalog": {
		{"a wrong row", `UPDATE products SET attributes = '{"carat": 9}'`, audit.ReadModel, "products:{gold}"},
	},
}

func (h *history) testPlanted(t *testing.T) {
	for service, list := range faults {
		for _, f := range list {
			t.Run(service+"/"+f.name, func(t *testing.T) {
				h.tamper(t, service, f.statements)
				if report := h.audit(t); !reports(report, f.kind, service, h.fill(f.subject)) {
					t.Errorf("got %+v, want %s of %s", report, f.kind, h.fill(f.subject))
				}
			})
		}
	}
	h.testSound(t)
}
