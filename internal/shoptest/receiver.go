package shoptest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/till/services/notifications"
)

// webhookSettings let a shop reach a [Receiver], and retry soon.
func webhookSettings() notifications.Settings {
	loopback := notifications.Range{Prefix: netip.MustParsePrefix("127.0.0.1/32")}
	return notifications.Settings{Allow: []notifications.Range{loopback}, Retry: 250 * time.Millisecond, Timeout: 15 * time.Second}
}

// A Receiver is a server on loopback that keeps the webhooks that it gets.
type Receiver struct {
	URL string

	t     testing.TB
	mu    sync.Mutex
	heard []Webhook
}

// A Webhook is one attempt. Its status is 200, so that its body can be checked like a reply's.
type Webhook struct{ Reply }

// ID returns the webhook-id.
func (w Webhook) ID() string { return w.Header.Get(standardwebhooks.HeaderWebhookID) }

// Verify checks the signature with the specification's own library.
func (w Webhook) Verify(secret string) error {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	return verifier.Verify([]byte(w.Body), w.Header)
}

// An Answer answers the attempt, counted from 1, at one message.
type Answer func(w http.ResponseWriter, r *http.Request, attempt int)

// Statuses answers each message's attempts with the statuses in turn, and then with 200.
func Statuses(statuses ...int) Answer {
	return func(w http.ResponseWriter, _ *http.Request, attempt int) {
		if attempt <= len(statuses) {
			w.WriteHeader(statuses[attempt-1])
		}
	}
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request, _ int) { <-r.Context().Done() }

// Receive starts a receiver, which is stopped when the test ends.
func Receive(t testing.TB, answer Answer) *Receiver {
	receiver, attempts := &Receiver{t: t}, map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		hook := Webhook{Reply{Status: http.StatusOK, Header: r.Header, Body: string(body), t: t, request: "a webhook"}}
		receiver.mu.Lock()
		receiver.heard = append(receiver.heard, hook)
		attempts[hook.ID()]++
		attempt := attempts[hook.ID()]
		receiver.mu.Unlock()
		answer(w, r, attempt)
	}))
	t.Cleanup(func() {
		_ = server.Listener.Close() // first, so that no attempt that hangs can follow those that are cut off
		server.CloseClientConnections()
		server.Close()
	})
	receiver.URL = server.URL
	return receiver
}

// Heard returns the attempts so far, in the order of their arrival.
func (r *Receiver) Heard() []Webhook {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.heard)
}

// Await returns the attempts once there are at least n.
func (r *Receiver) Await(n int) (heard []Webhook) {
	r.t.Helper()
	Eventually(r.t, func() error {
		if heard = r.Heard(); len(heard) < n {
			return fmt.Errorf("the receiver has had %d attempts, not %d", len(heard), n)
		}
		return nil
	})
	return heard
}
