package api

import (
	"errors"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// A decimal is a number of 0 or more in a request, read exactly from a string or a JSON number.
type decimal[N value.Number] struct {
	value N
	given bool
	err   error // kept for Resolve, which can name the field
}

func (decimal[N]) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Description: "An exact decimal below 10^12",
		AnyOf:       []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeNumber}},
	}
}

func (d *decimal[N]) UnmarshalJSON(data []byte) (err error) {
	switch jsontext.Value(data).Kind() {
	case 'n':
		return nil
	case '"':
		data, err = jsontext.AppendUnquote(nil, data)
	default:
	}
	d.given = true
	if d.value, d.err = value.Parse[N](string(data)); d.value < 0 {
		d.err = errors.New("must not be negative")
	}
	return err
}

func (d *decimal[N]) Resolve(_ huma.Context, at *huma.PathBuffer) []error {
	if _, isQuantity := any(d.value).(value.Quantity); isQuantity {
		return wrong(refusal.InvalidQuantity, at, d.err)
	}
	return wrong(refusal.Invalid, at, d.err)
}

func (d decimal[N]) optional() *N {
	if !d.given {
		return nil
	}
	return &d.value
}

// A positive is a decimal above 0.
type positive[N value.Number] struct{ decimal[N] }

func (p *positive[N]) UnmarshalJSON(data []byte) error {
	err := p.decimal.UnmarshalJSON(data)
	if p.given && (p.value < 0 || p.value == 0 && p.err == nil) {
		p.err = errors.New("must be above 0")
	}
	return err
}
