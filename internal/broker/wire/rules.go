package wire

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/value"
)

// The limits are the API's.
const (
	maxLines          = 2000
	maxTrackingNumber = 200
)

// Terms are where one type's body differs from the rule.
type terms struct {
	optional []string         // fields that may be left out, since no reaction reads them
	reasons  []events.Failure // all that it may give; if nil, any failure
}

// An answer tells the order only what that does not know.
var answers = map[string]terms{
	"StockReserved":          {optional: []string{"items"}},
	"StockReservationFailed": {reasons: []events.Failure{events.OutOfStock, events.PurchaseLimit, events.Cancelled}},
	"PaymentProcessed":       {optional: []string{"customerId", "amount"}},
	"PaymentFailed":          {reasons: []events.Failure{events.InsufficientFunds, events.Cancelled}},
	"PaymentRefunded":        {optional: []string{"customerId", "amount"}},
	"ShipmentDispatched":     {optional: []string{"customerId"}},
	"ShipmentFailed":         {optional: []string{"customerId"}},
	"ShipmentCancelled":      {optional: []string{"customerId"}},
}

func (t terms) scalar(name string, text jsontext.Value, into any) error {
	switch into := into.(type) {
	case *value.Amount:
		return decimal(name, text, into)
	case *value.Price:
		return decimal(name, text, into)
	case *value.Quantity:
		return decimal(name, text, into)
	case *string:
		if json.Unmarshal(text, into) != nil {
			return errors.New("must be a string")
		}
		return checkString(name, into)
	case *events.Failure:
		if t.reasons == nil {
			t.reasons = events.Failures
		}
		if json.Unmarshal(text, into) != nil || !slices.Contains(t.reasons, *into) {
			return fmt.Errorf("must be one of %v", t.reasons)
		}
		return nil
	case *int:
		return must(json.Unmarshal(text, into) == nil && *into > 0, "be a whole number from 1")
	case *bool:
		return must(json.Unmarshal(text, into) == nil, "be true or false")
	case *time.Time:
		return must(json.Unmarshal(text, into) == nil, "be a time in RFC 3339")
	}
	return fmt.Errorf("is a %T, which has no rule", into)
}

func decimal[N value.Number](name string, text jsontext.Value, into *N) (err error) {
	digits := string(text)
	if text.Kind() == '"' {
		_ = json.Unmarshal(text, &digits) // its object was valid JSON
	}
	*into, err = value.Parse[N](digits)
	switch {
	case err != nil:
		return err
	case name == "quantity":
		return must(*into > 0, "be above 0")
	}
	return must(*into >= 0, "not be negative")
}

func checkString(name string, text *string) error {
	switch {
	case *text == "" && name != "name":
		return errMissing
	case strings.ContainsRune(*text, 0):
		return errors.New("must not contain a NUL character")
	}
	switch name {
	case "orderId":
		*text = strings.ToLower(*text) // as in the name of its stream
		return must(len(*text) == 36 && uuid.Validate(*text) == nil, "be a UUID")
	case "id", "customerId", "sku":
		return value.CheckID(*text)
	case "trackingNumber":
		if utf8.RuneCountInString(*text) > maxTrackingNumber {
			return fmt.Errorf("must have at most %d characters", maxTrackingNumber)
		}
	}
	return nil
}

func must(holds bool, what string) error {
	if holds {
		return nil
	}
	return errors.New("must " + what)
}
