// Package refusal is how a rule says no to a caller. A refused command changes nothing.
package refusal

import "fmt"

// A Code names a kind of refusal. Callers branch on it, so it never changes.
type Code string

// The codes.
const (
	Invalid             Code = "invalid_request"
	NotFound            Code = "not_found"
	IdempotencyConflict Code = "idempotency_conflict"

	UnknownProduct    Code = "unknown_product"
	InvalidQuantity   Code = "invalid_quantity"
	PriceChanged      Code = "price_changed"
	TooLarge          Code = "too_large"
	InsufficientFunds Code = "insufficient_funds"
	InsufficientStock Code = "insufficient_stock"
	OverHolding       Code = "over_holding"
	OverReturn        Code = "over_return"
	NotSellable       Code = "not_sellable"

	AlreadyCompleted Code = "already_completed"
	NotCompleted     Code = "not_completed"
	AlreadyDecided   Code = "already_decided"
	NoIncident       Code = "no_incident"
	OpenOrders       Code = "open_orders"
	CustomerErased   Code = "customer_erased"
)

// An Error is a refusal. Its message is for the caller to read.
type Error struct {
	Code    Code
	Field   string // of the request, if one is to blame
	Message string
}

// New returns a refusal that blames no field.
func New(code Code, format string, args ...any) error { return OfField(code, "", format, args...) }

// OfField returns a refusal that blames a field.
func OfField(code Code, field, format string, args ...any) error {
	return &Error{Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

// KeyReused refuses a request whose idempotency key was used for a different one.
func KeyReused() error {
	return New(IdempotencyConflict, "this Idempotency-Key was already used for a different request")
}

// NotPositive refuses a number that is 0 or less.
func NotPositive(code Code, field string) error { return OfField(code, field, "must be above 0") }

// Negative refuses a number that is less than 0.
func Negative(field string) error { return OfField(Invalid, field, "must not be negative") }

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}
