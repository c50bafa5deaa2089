package audit

import (
	"bytes"
	"context"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// A table is how a read model is read: a key, and cells that are compared as text.
type table struct{ service, name, key, columns string }

var tables = []table{
	{
		orders, "order_status", "id",
		`position, customer_id, trim_scale(total), status, settled, failure_code, ` + micros("placed_at") + `, ` + micros("deadline"),
	},
	{
		orders, "order_activity",
		`concat_ws('/', seconds, extract(epoch FROM start)::bigint, outcome, coalesce(8 * ln(nullif(took, 0)) / ln(2), 0)::int)`, `orders`,
	},
	{inventory, "stock_levels", "sku", `trim_scale(on_hand), trim_scale(reserved)`},
	{wallet, "ledger_balances", "account", `trim_scale(balance)`},
	{wallet, "house_totals", `folio || '/' || account`, `trim_scale(change)`},
	{
		wallet, "ledger_entries", "position",
		`customer_id, kind, movement_id, order_id, trim_scale(amount), trim_scale(balance), against, ` + micros("at"),
	},
	{
		wallet, "holdings", `replace(replace(customer_id, '%', '%25'), '-', '%2D') || '-' || sku`,
		`trim_scale(quantity), trim_scale(average_cost)`,
	},
	{shipping, "shipments", "order_id", `position, customer_id, manual, status, tracking_number`},
	{
		invoicing, "invoices", "order_id",
		`position, number, customer_id, trim_scale(total), currency, kind, invoice_number, return_id, ` + micros("issued_at"),
	},
	{
		catalog, "products", "sku",
		`name, trim_scale(price), trim_scale(step), fulfilment, trim_scale(buyback_price), track_stock,
		 trim_scale(max_per_customer), active, search, attributes`,
	},
}

func micros(column string) string { return `round(extract(epoch FROM ` + column + `) * 1000000)` }

const separator = "|"

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// scan visits each row, with its cells joined. NULL is an empty cell.
func (t table) scan(ctx context.Context, db querier, visit func(key, cells string)) error {
	rows, _ := db.Query(ctx, `SELECT `+t.key+`, `+t.columns+` FROM `+t.name, pgx.QueryResultFormats{pgx.TextFormatCode})
	defer rows.Close()
	var cells [][]byte
	for rows.Next() {
		cells = append(cells[:0], rows.RawValues()...)
		for i, column := range rows.FieldDescriptions() {
			if column.DataTypeOID == pgtype.JSONOID {
				cells[i] = []byte(jsonCell(cells[i]))
			}
		}
		visit(string(cells[0]), string(bytes.Join(cells[1:], []byte(separator))))
	}
	return rows.Err()
}

func intCell(n int64) string { return strconv.FormatInt(n, 10) }

func boolCell(b bool) string { return strconv.FormatBool(b)[:1] }

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return intCell(t.UnixMicro())
}

func optionalCell(n *number) string {
	if n == nil {
		return ""
	}
	return n.String()
}

// jsonCell evens out spaces and escapes, which storing a document may change.
func jsonCell(document jsontext.Value) string {
	if even := document.Clone(); even.Format() == nil {
		return string(even)
	}
	return string(document)
}
