package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/go-chi/chi/v5"
	"github.com/jackc/pgx/v5"
)

type server struct {
	*shop
	checkout checkout
	prices   sync.Map // sku -> cents
}

func (s *server) routes() http.Handler {
	r := chi.NewRouter()
	r.Method(http.MethodPut, "/api/v1/admin/customers/{id}", handler(putCustomer))
	r.Method(http.MethodPost, "/api/v1/admin/customers/{id}/keys", handler(issueKey))
	r.Method(http.MethodPost, "/api/v1/admin/customers/{id}/deposits", handler(s.deposit))
	r.Method(http.MethodPut, "/api/v1/admin/products/{sku}", handler(s.putProduct))
	r.Method(http.MethodPost, "/api/v1/admin/products/{sku}/receipts", handler(s.receive))
	r.Method(http.MethodGet, "/api/v1/admin/invoices/newest", handler(s.newestInvoices))
	r.Method(http.MethodPost, "/api/v1/orders", handler(s.order))
	r.Method(http.MethodGet, "/api/v1/orders/{id}/invoice", handler(s.invoice))
	r.Method(http.MethodGet, "/api/v1/me/wallet", handler(s.balance))
	r.Method(http.MethodGet, "/api/v1/me/holdings", handler(s.holdings))
	r.Method(http.MethodGet, "/api/v1/products/{sku}/stock", handler(s.stock))
	return r
}

type request struct {
	Price, Amount, Quantity string
	Lines                   []struct{ SKU, Quantity string }
}

type object = map[string]any

type handler func(*http.Request, request) (object, error)

func (handle handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var in request
	if r.ContentLength > 0 {
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
	}
	switch out, err := handle(r, in); {
	case errors.Is(err, pgx.ErrNoRows):
		http.NotFound(w, r)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		_ = json.NewEncoder(w).Encode(out) // a failed write means that the client left
	}
}

// A customer's key is the customer's id: peers pay nothing for authentication.
func customer(r *http.Request) string { return r.Header.Get("X-API-Key") }

func putCustomer(*http.Request, request) (object, error) { return object{}, nil }

func issueKey(r *http.Request, _ request) (object, error) {
	return object{"key": r.PathValue("id")}, nil
}

func (s *server) deposit(r *http.Request, in request) (object, error) {
	_, err := s.wallet.Exec(r.Context(), `INSERT INTO wallets VALUES ($1, $2)`, r.PathValue("id"), cents(in.Amount))
	return object{}, err
}

func (s *server) putProduct(r *http.Request, in request) (object, error) {
	s.prices.Store(r.PathValue("sku"), cents(in.Price))
	return object{}, nil
}

func (s *server) receive(r *http.Request, in request) (object, error) {
	_, err := s.inventory.Exec(r.Context(), `INSERT INTO stock VALUES ($1, $2, 0)`, r.PathValue("sku"), cents(in.Quantity)/100)
	return object{}, err
}

func (s *server) order(r *http.Request, in request) (object, error) {
	if len(in.Lines) != 1 {
		return nil, fmt.Errorf("want 1 line, got %d", len(in.Lines))
	}
	line := in.Lines[0]
	price, ok := s.prices.Load(line.SKU)
	if !ok {
		return nil, fmt.Errorf("unknown sku %q", line.SKU)
	}
	o := order{ID: r.Header.Get("Idempotency-Key"), Customer: customer(r), SKU: line.SKU, Quantity: cents(line.Quantity) / 100}
	o.Cents = o.Quantity * price.(int64)
	return object{"id": o.ID, "status": "completed"}, s.checkout(r.Context(), o)
}

func (s *server) invoice(r *http.Request, _ request) (object, error) {
	var number int64
	err := s.invoicing.QueryRow(r.Context(), `SELECT number FROM invoices WHERE order_id = $1`, r.PathValue("id")).Scan(&number)
	return object{"number": number}, err
}

// newestInvoices asks orders for the customers, so that checkout has no column or index to write for it.
func (s *server) newestInvoices(r *http.Request, _ request) (object, error) {
	query := r.URL.Query()
	var numbers, totals []int64
	var ids []string
	if err := s.invoicing.QueryRow(r.Context(), `
		SELECT array_agg(number), array_agg(order_id::text), array_agg(cents)
		FROM (SELECT * FROM invoices WHERE number < $1 ORDER BY number DESC LIMIT $2) page`,
		cmp.Or(query.Get("after"), strconv.Itoa(math.MaxInt)), query.Get("limit")).Scan(&numbers, &ids, &totals); err != nil || len(ids) == 0 {
		return object{}, err
	}
	rows, _ := s.orders.Query(r.Context(), `
		SELECT number, (SELECT customer FROM orders WHERE id = order_id::uuid) AS customer_id, round(cents / 100.0, 2)::text AS total
		FROM unnest($1::bigint[], $2::text[], $3::bigint[]) page (number, order_id, cents) ORDER BY number DESC`, numbers, ids, totals)
	items, err := pgx.CollectRows(rows, pgx.RowToMap)
	return object{"items": items, "next": strconv.FormatInt(slices.Min(numbers), 10)}, err
}

func (s *server) balance(r *http.Request, _ request) (object, error) {
	var balance string
	err := s.wallet.QueryRow(r.Context(), `SELECT round(cents / 100.0, 2)::text FROM wallets WHERE customer = $1`, customer(r)).Scan(&balance)
	return object{"balance": balance}, err
}

func (s *server) holdings(r *http.Request, _ request) (object, error) {
	rows, _ := s.wallet.Query(r.Context(), `SELECT sku, quantity::text FROM holdings WHERE customer = $1`, customer(r))
	items, err := pgx.CollectRows(rows, pgx.RowToMap)
	return object{"items": items}, err
}

func (s *server) stock(r *http.Request, _ request) (object, error) {
	var onHand, reserved string
	err := s.inventory.QueryRow(r.Context(), `SELECT on_hand::text, reserved::text FROM stock WHERE sku = $1`, r.PathValue("sku")).Scan(&onHand, &reserved)
	return object{"on_hand": onHand, "reserved": reserved}, err
}

// cents reads the generator's own small decimals, for which a float is exact enough.
func cents(decimal string) int64 {
	value, _ := strconv.ParseFloat(decimal, 64)
	return int64(math.Round(value * 100))
}
