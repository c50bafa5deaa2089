package shoptest

import (
	"context"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience bounds every request and every wait for a condition.
const patience = 45 * time.Second

// A Client sends requests with some headers. A path that does not start with "/" is under /api/v1/.
// Any goroutine may send, but only the test's own may check a reply or wait.
type Client struct {
	t         testing.TB
	url       string
	transport *http.Transport
	header    http.Header
}

// Dial returns a client, without a key, of a server that the test has started in some other way.
func Dial(t testing.TB, url string) Client {
	c := Client{t: t, url: url, transport: newTransport()}
	t.Cleanup(c.transport.CloseIdleConnections)
	return c
}

func newTransport() *http.Transport { return &http.Transport{MaxIdleConnsPerHost: 1024} }

// With returns a client that also sends the header.
func (c Client) With(name, value string) Client {
	if c.header = c.header.Clone(); c.header == nil {
		c.header = http.Header{}
	}
	c.header.Set(name, value)
	return c
}

// WithKey returns a client that sends the API key.
func (c Client) WithKey(key string) Client { return c.With("X-API-Key", key) }

// As returns a client that acts as the customer.
func (c Client) As(customer string) Client { return c.With("X-Customer-Id", customer) }

// Once returns a client that sends the idempotency key.
func (c Client) Once(key string) Client { return c.With("Idempotency-Key", key) }

// Waiting returns a client that waits for orders to end.
func (c Client) Waiting() Client { return c.With("Prefer", "wait=30") }

// Get sends a GET.
func (c Client) Get(path string) Reply { return c.Do(http.MethodGet, path, "") }

// Post sends a POST.
func (c Client) Post(path, body string) Reply { return c.Do(http.MethodPost, path, body) }

// Put sends a PUT.
func (c Client) Put(path, body string) Reply { return c.Do(http.MethodPut, path, body) }

// Delete sends a DELETE.
func (c Client) Delete(path string) Reply { return c.Do(http.MethodDelete, path, "") }

// Do sends a request with a JSON body, or none.
func (c Client) Do(method, path, body string) Reply {
	reply := c.Send(method, path, strings.NewReader(body))
	reply.request += " " + body
	return reply
}

// Send is Do with any body. If no answer comes, the reply has status 0 and the error as its body.
func (c Client) Send(method, path string, body io.Reader) Reply {
	reply := Reply{t: c.t, request: method + " " + path}
	if err := c.exchange(method, path, body, &reply); err != nil {
		reply.Status, reply.Body = 0, err.Error()
	}
	return reply
}

func (c Client) exchange(method, path string, body io.Reader, reply *Reply) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	response, err := c.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	reply.Status, reply.Header, reply.Body = response.StatusCode, response.Header, string(text)
	return err
}

func (c Client) open(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/" + path
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, c.header)
	return (&http.Client{Transport: c.transport}).Do(request)
}

// Until gets the path until the answer is 200 and matches want, as in [Reply.Is].
func (c Client) Until(path, want string) (reply Reply) {
	c.t.Helper()
	Eventually(c.t, func() error {
		reply = c.Get(path)
		return reply.Check(http.StatusOK, want)
	})
	return reply
}

// Eventually tries until there is no error, and ends the test with the last one if that takes too long.
func Eventually(t testing.TB, try func() error) {
	t.Helper()
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for deadline := time.Now().Add(patience); ; <-ticker.C {
		err := try()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %v: %v", patience, err)
		}
	}
}

// Race sends n requests at once and returns their replies in order.
func Race(n int, send func(i int) Reply) []Reply {
	replies, start := make([]Reply, n), make(chan struct{})
	var racing sync.WaitGroup
	for i := range replies {
		racing.Go(func() {
			<-start
			replies[i] = send(i)
		})
	}
	close(start)
	racing.Wait()
	return replies
}
