package identity

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"example.com/till/eventstore"
)

func TestPasswordsAreSaltedArgon2idInAnyComposition(t *testing.T) {
	stored := newRecipe().apply("caf\u00e9 au lait")
	if !strings.HasPrefix(stored, "$argon2id$v=19$m=19456,t=2,p=1$") || stored == newRecipe().apply("caf\u00e9 au lait") {
		t.Errorf("got %s", stored)
	}
	const reference = "$argon2id$v=19$m=256,t=2,p=1$c29tZXNhbHQ$nf65EOgLrQMR/uIPnA4rEsF5h7TKyQwu9U1bMCHGi/4" // a test vector of Argon2's own
	for _, c := range []struct {
		password, stored string
		want             bool
	}{{"cafe\u0301 au lait", stored, true}, {"cafe au lait", stored, false}, {"password", reference, true}, {"", "", false}} {
		if got, err := newHasher().matches(t.Context(), c.password, c.stored); got != c.want || err != nil {
			t.Errorf("%q against %q: got %t, %v", c.password, c.stored, got, err)
		}
	}
}

func TestFullHashQueueTurnsKnownAndUnknownAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHasher()
		h.admitted.TryAcquire(maxHashing)
		h.running.TryAcquire(maxHashing)
		for range maxWaitingHashes {
			go func() {
				if _, err := h.hash(t.Context(), "", newRecipe()); err == nil || t.Context().Err() == nil {
					t.Errorf("a hash did not wait for its turn: %v", err)
				}
			}()
		}
		synctest.Wait()
		for _, stored := range []string{"", "$argon2id$v=19$m=256,t=2,p=1$c29tZXNhbHQ$"} {
			if _, err := h.matches(t.Context(), "password", stored); !errors.Is(err, eventstore.ErrOverloaded) {
				t.Errorf("against %q: got %v", stored, err)
			}
		}
	})
}

func TestAskingForMailTouchesNoDatabaseAndIsBounded(t *testing.T) {
	a := new(Service).Accounts(Terms{Open: true, Send: func(context.Context, string, string, string) error { return nil }}, nil)
	for range maxLetters / 2 {
		if err := errors.Join(a.SendReset("ada@shop.example"), a.Register(t.Context(), "ada@shop.example", "password")); err != nil {
			t.Fatal(err)
		}
	}
	if err := a.SendReset("ada@shop.example"); !errors.Is(err, eventstore.ErrOverloaded) {
		t.Errorf("got %v", err)
	}
}
