package identity

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"example.com/till/eventstore"
)

// However many log in at once, hashing takes 38 MiB and two cores.
const (
	maxHashing       = 2
	maxWaitingHashes = 64
)

// A recipe is argon2id's parameters. It is stored with each hash, so that it can be changed.
type recipe struct {
	kibibytes, passes uint32
	lanes             uint8
	salt              []byte
}

const recipeFormat = "$argon2id$v=19$m=%d,t=%d,p=%d$%s"

func newRecipe() recipe {
	return recipe{kibibytes: 19 << 10, passes: 2, lanes: 1, salt: []byte(rand.Text())}
}

func recipeOf(stored string) (r recipe, err error) {
	var rest string
	if _, err := fmt.Sscanf(stored, recipeFormat, &r.kibibytes, &r.passes, &r.lanes, &rest); err != nil {
		return r, fmt.Errorf("reading a stored password hash: %w", err)
	}
	salt, _, _ := strings.Cut(rest, "$")
	r.salt, err = base64.RawStdEncoding.DecodeString(salt)
	return r, err
}

// apply returns the hash as a PHC string. Keyboards differ in how they compose a letter, hence the normal form.
func (r recipe) apply(password string) string {
	sum := argon2.IDKey([]byte(norm.NFKC.String(password)), r.salt, r.passes, r.kibibytes, r.lanes, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(recipeFormat, r.kibibytes, r.passes, r.lanes, encode(r.salt)+"$"+encode(sum))
}

// A hasher hashes a few passwords at a time, and turns callers away when too many wait.
type hasher struct{ admitted, running *semaphore.Weighted }

func newHasher() hasher {
	return hasher{semaphore.NewWeighted(maxHashing + maxWaitingHashes), semaphore.NewWeighted(maxHashing)}
}

func (h hasher) hash(ctx context.Context, password string, r recipe) (string, error) {
	if !h.admitted.TryAcquire(1) {
		return "", eventstore.ErrOverloaded
	}
	defer h.admitted.Release(1)
	if h.running.Acquire(ctx, 1) != nil {
		return "", eventstore.ErrOverloaded
	}
	defer h.running.Release(1)
	return r.apply(password), nil
}

// matches does the same work when nothing is stored, so that its time does not tell.
func (h hasher) matches(ctx context.Context, password, stored string) (_ bool, err error) {
	r := newRecipe()
	if stored != "" {
		if r, err = recipeOf(stored); err != nil {
			return false, err
		}
	}
	hashed, err := h.hash(ctx, password, r)
	return err == nil && subtle.ConstantTimeCompare([]byte(hashed), []byte(stored)) == 1, err
}
