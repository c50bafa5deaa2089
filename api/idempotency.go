package api

import (
	"crypto/sha256"
	"errors"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/google/uuid"

	"example.com/till/aggregates/refusal"
)

const (
	idempotencyHeader = "Idempotency-Key"
	maxKeyLength      = 255
)

// Idempotent is part of every request that moves money or stock. The key becomes the id of
// what the request makes, so the stream of that id is the only record of it, and lasts for ever.
type Idempotent struct {
	Key idempotencyKey `header:"Idempotency-Key" doc:"1 to 255 characters. A repeat has no second effect."`
}

type idempotencyKey string

func (k *idempotencyKey) Resolve(ctx huma.Context, at *huma.PathBuffer) []error {
	key := string(*k)
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = key[1 : len(key)-1]
	}
	*k = idempotencyKey(key)
	r, _ := humachi.Unwrap(ctx)
	if sent := r.Header[idempotencyHeader]; len(sent) > 1 || len(sent) == 1 && (key == "" || utf8.RuneCountInString(key) > maxKeyLength) {
		return wrong(refusal.Invalid, at, errors.New("must be one key of 1 to 255 characters"))
	}
	return nil
}

// movementID returns the id for an operation on a customer or product.
func (k idempotencyKey) movementID(operation, scope string) string {
	return k.derive(uuid.Nil, operation+"\x00"+scope)
}

// orderID returns the key if it is a UUID. Any other is salted, or a customer could
// take another's id by sending it as a UUID first.
func (k idempotencyKey) orderID(salt uuid.UUID, customer string) string {
	if canonical, ok := canonicalUUID(string(k)); ok {
		return canonical
	}
	return k.derive(salt, customer)
}

// derive must never change: a key from years ago has to give the same id.
func (k idempotencyKey) derive(space uuid.UUID, scope string) string {
	if k == "" {
		return uuid.Must(uuid.NewV7()).String()
	}
	return uuid.NewHash(sha256.New(), space, []byte(scope+"\x00"+string(k)), 8).String()
}
