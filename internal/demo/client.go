package demo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// A request goes to the shop over HTTP, with the admin key.
type request struct {
	method, path  string
	customer, key string // whom to act as, and the idempotency key
	body          any
}

type object = map[string]any

type list[T any] struct {
	Items []T `json:"items"`
}

// A status is shown as "202 Accepted".
type status int

func (s status) String() string { return fmt.Sprintf("%d %s", int(s), http.StatusText(int(s))) }

// try returns whatever the shop answers.
func (r *run) try(q request) (status, []byte) {
	var body []byte
	if q.body != nil {
		body, _ = json.Marshal(q.body)
	}
	out, err := http.NewRequestWithContext(r.ctx, q.method, r.url+q.path, bytes.NewReader(body))
	if !r.ok(err) {
		return 0, nil
	}
	for name, text := range map[string]string{
		"X-Api-Key": r.config.AdminKey, "Content-Type": "application/json", "X-Customer-Id": q.customer, "Idempotency-Key": q.key,
	} {
		if text != "" {
			out.Header.Set(name, text)
		}
	}
	response, err := r.client.Do(out)
	if err != nil {
		r.abort(err)
		return 0, nil
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	r.ok(err)
	return status(response.StatusCode), answer
}

// must ends the run unless the request succeeds. It repeats after a 503, as every client should.
func (r *run) must(q request) (answer []byte) {
	var got status
	r.await(func() bool {
		got, answer = r.try(q)
		return got != http.StatusServiceUnavailable
	})
	if got >= http.StatusMultipleChoices {
		r.abort(fmt.Errorf("%s %s answered %v: %s", q.method, q.path, got, answer))
	}
	return answer
}

func get[T any](r *run, customer, path string) (answer T) {
	r.ok(json.Unmarshal(r.must(request{method: http.MethodGet, path: "/api/v1" + path, customer: customer}), &answer))
	return answer
}
