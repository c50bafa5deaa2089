package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/till/internal/shoptest"
)

const (
	patience    = 90 * time.Second // with anything that must happen in the end
	tryTimeout  = 2 * time.Second  // short enough to repeat what a frozen replica still has
	retryPause  = 50 * time.Millisecond
	maxTries    = int(patience / retryPause)
	hangUpEvery = 200 // requests
	replayEvery = 20  // requests with a key
)

// A client is one goroutine that sends each request to either replica.
type client struct {
	*run
	ctx     context.Context
	choices *rand.Rand // of errands, which timing must not disturb
	whims   *rand.Rand
}

func (r *run) newClient(ctx context.Context, i int) *client {
	return &client{r, ctx, rand.New(rand.NewPCG(*seed, uint64(2*i+1))), rand.New(rand.NewPCG(*seed, uint64(2*i+2)))}
}

type request struct {
	apiKey, path string
	body         string // makes it a POST
	key          string
	wait         bool     // for the order to end
	refusals     []string // the codes that are a final answer
	notYet       string   // a code that may only be due to a relay's lag
}

// An answer has the fields that clients read of any body.
type answer struct {
	ID       string `json:"id"`
	Code     string `json:"code"`
	Total    string `json:"total"`
	Amount   string `json:"amount"`
	Proceeds string `json:"proceeds"`
	Returned string `json:"returned"`
	Number   int    `json:"number"`
	Settled  bool   `json:"settled"`
	Status   any    `json:"status"` // a number in a problem
	Failure  struct {
		Code kind `json:"code"`
	} `json:"failure"`

	httpStatus int // 0 if there was no answer
	replica    int
	replayed   bool
	text       string
}

// outcome is empty while the order is open.
func (a answer) outcome() kind {
	if a.Status == string(completed) {
		return completed
	}
	return a.Failure.Code
}

// send returns the request's final answer. Now and then it asks the other replica for that again.
func (c *client) send(q request) (answer, error) {
	first, err := c.resolve(q, c.whims.IntN(2))
	if first.replayed {
		c.tally.add(recovered)
	}
	if err != nil || q.key == "" || first.Code != "" || c.whims.IntN(replayEvery) > 0 {
		return first, err
	}
	c.tally.add(replayed)
	again, err := c.resolve(q, 1-first.replica)
	if err == nil && (!again.replayed || again.ID != first.ID || first.outcome() != "" && again.outcome() != first.outcome()) {
		err = fmt.Errorf("%s with the key %s was answered\n%s\nand its repeat %d\n%s", q.path, q.key, first.text, again.httpStatus, again.text)
	}
	return first, err
}

// resolve repeats a request, on each replica in turn, for as long as its effect is uncertain.
func (c *client) resolve(q request, replica int) (a answer, _ error) {
	for try, start := 0, time.Now(); try < maxTries && time.Since(start) < patience; try++ {
		if replica = (replica + min(try, 1)) % 2; c.addresses[replica].Load() == nil {
			replica = 1 - replica
		}
		switch a = c.try(q, replica); {
		case a.httpStatus/100 == 2 || slices.Contains(q.refusals, a.Code):
			return a, nil
		case a.httpStatus == 0:
			c.tally.add(unanswered)
		case a.httpStatus == http.StatusServiceUnavailable:
			c.tally.add(turnedAway)
		case q.notYet == "" || a.Code != q.notYet:
			return a, fmt.Errorf("%s %s: unexpected answer %d %s", q.path, q.body, a.httpStatus, a.text)
		}
		if err := pause(c.ctx, retryPause); err != nil {
			return a, err
		}
	}
	return a, fmt.Errorf("%s %s: no final answer in %v; the last was %d %s", q.path, q.body, patience, a.httpStatus, a.text)
}

func (c *client) try(q request, replica int) answer {
	timeout := tryTimeout
	if c.whims.IntN(hangUpEvery) == 0 {
		timeout = time.Duration(c.whims.Int64N(int64(20 * time.Millisecond)))
	}
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	a, err := c.exchange(ctx, q, c.addresses[replica].Load())
	if a.replica = replica; err != nil {
		return answer{text: err.Error()}
	}
	return a
}

func (c *client) exchange(ctx context.Context, q request, address *string) (a answer, _ error) {
	if address == nil {
		return a, errors.New("the replica is dead")
	}
	method := http.MethodGet
	if q.body != "" {
		method = http.MethodPost
	}
	sent, err := http.NewRequestWithContext(ctx, method, *address+"/api/v1/"+q.path, strings.NewReader(q.body))
	if err != nil {
		return a, err
	}
	sent.Header = http.Header{"Content-Type": {"application/json"}, "X-Api-Key": {cmp.Or(q.apiKey, shoptest.AdminKey)}}
	if q.key != "" {
		sent.Header.Set("Idempotency-Key", q.key)
	}
	if q.wait {
		sent.Header.Set("Prefer", "wait=1")
	}
	response, err := c.transport.RoundTrip(sent)
	if err != nil {
		return a, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	a.httpStatus, a.replayed, a.text = response.StatusCode, response.Header.Get("Idempotent-Replayed") == "true", string(body)
	if err == nil && json.Unmarshal(body, &a) != nil {
		a.httpStatus = -a.httpStatus // which no request expects
	}
	return a, err
}
