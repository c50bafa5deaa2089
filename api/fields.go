package api

import (
	"bytes"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// The types here check themselves in Resolve, which knows the field's name.

func wrong(code refusal.Code, at *huma.PathBuffer, err error) []error {
	if err == nil {
		return nil
	}
	return []error{refusal.OfField(code, fieldName(at.String()), "%v", err)}
}

// An id is a SKU or a customer's id.
type id string

func (id) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, MinLength: new(1), MaxLength: new(64)}
}

func (i id) Resolve(_ huma.Context, at *huma.PathBuffer) []error {
	if i == "" { // absent; the schema says if it may be
		return nil
	}
	return wrong(refusal.Invalid, at, value.CheckID(string(i)))
}

// A uuidParam is the id of an order or a movement, in lower case.
type uuidParam string

func (u *uuidParam) Resolve(_ huma.Context, at *huma.PathBuffer) []error {
	canonical, ok := canonicalUUID(string(*u))
	if *u = uuidParam(canonical); !ok {
		return wrong(refusal.Invalid, at, errors.New("must be a UUID"))
	}
	return nil
}

func canonicalUUID(text string) (string, bool) {
	return strings.ToLower(text), len(text) == 36 && uuid.Validate(text) == nil
}

// A text is any string that Postgres can store.
type text string

var errNUL = errors.New("must not contain a NUL character")

func (t text) Resolve(_ huma.Context, at *huma.PathBuffer) []error {
	return wrong(refusal.Invalid, at, checkText(string(t)))
}

func checkText(t string) error {
	switch {
	case strings.ContainsRune(t, 0):
		return errNUL
	case !utf8.ValidString(t):
		return errors.New("must be valid UTF-8")
	}
	return nil
}

// splitAtCommas lets a parameter be repeated, be a list, or both.
func splitAtCommas(field string, given []string) ([]string, error) {
	joined := strings.Join(given, ",")
	if err := checkText(joined); err != nil {
		return nil, refusal.OfField(refusal.Invalid, field, "%v", err)
	}
	return strings.FieldsFunc(joined, func(c rune) bool { return c == ',' }), nil
}

// An object is a free-form JSON object. Its numbers are kept as written and its names
// are sorted, so that the same object is always the same bytes.
type object []byte

const (
	maxObjectBytes = 16 << 10
	maxObjectDepth = 32
)

func (object) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
}

func (o object) MarshalJSON() ([]byte, error) { return jsontext.Value(o).MarshalJSON() }

func (o *object) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*o = bytes.Clone(data)
	}
	return nil
}

func (o *object) Resolve(_ huma.Context, at *huma.PathBuffer) []error {
	if len(*o) == 0 {
		return nil
	}
	if err := o.check(); err != nil {
		return wrong(refusal.Invalid, at, err)
	}
	err := (*jsontext.Value)(o).Format(jsontext.ReorderRawObjects(true))
	if len(*o) > maxObjectBytes {
		err = errors.New("must be at most 16 KiB")
	}
	return wrong(refusal.Invalid, at, err)
}

func (o object) check() error {
	for tokens := jsontext.NewDecoder(bytes.NewReader(o)); ; {
		token, err := tokens.ReadToken()
		switch {
		case err != nil || tokens.StackDepth() == 0:
			return err
		case tokens.StackDepth() > maxObjectDepth:
			return errors.New("must be nested at most 32 deep")
		case token.Kind() == '"' && strings.ContainsRune(token.String(), 0):
			return errNUL
		}
	}
}

// An instant is a time in a query: RFC 3339, or a date, which stands for its start in UTC.
type instant struct{ time time.Time }

func (i *instant) UnmarshalText(written []byte) (err error) {
	layout := time.RFC3339
	if len(written) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	// A query turns an unescaped "+" into a space.
	if i.time, err = time.Parse(layout, strings.ReplaceAll(string(written), " ", "+")); err != nil {
		return errors.New("write a time such as 2027-01-31T18:00:00Z, or a date")
	}
	if i.time.IsZero() {
		i.time = i.time.Add(1) // the zero time means "not given"
	}
	return nil
}

// An age is a duration in a query.
type age struct{ duration time.Duration }

func (a *age) UnmarshalText(written []byte) (err error) {
	if last := written[len(written)-1]; '0' <= last && last <= '9' {
		written = append(written, 's')
	}
	if a.duration, err = time.ParseDuration(string(written)); err != nil || a.duration < 0 {
		return errors.New("write a duration such as 90s, 15m or 48h")
	}
	return nil
}

// ago returns the time that long before now, or the zero time if no age was given.
func (a age) ago() time.Time {
	if a.duration == 0 {
		return time.Time{}
	}
	return time.Now().Add(-a.duration)
}
