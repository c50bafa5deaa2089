package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/till/eventstore"
)

const (
	eventStreamType = "text/event-stream"
	// A reader that takes nothing for this long is dropped.
	streamWriteTimeout = 30 * time.Second
	// Once a stream is to end, its reader gets this long for the rest.
	streamFarewell = time.Second
	heartbeatEvery = 15 * time.Second
)

// Negotiated is part of every request whose answer may be streamed instead of JSON.
type Negotiated struct {
	Accept string `header:"Accept"`
}

func (n Negotiated) wants(contentType string) bool {
	return strings.Contains(strings.ToLower(n.Accept), contentType)
}

// Resumed is part of every request for server-sent events.
type Resumed struct {
	LastEventID positionCursor `header:"Last-Event-ID" doc:"Go on after this event"`
}

// stream answers with what produce writes, for as long as that takes. An error before the first
// write is returned, to become a problem. After it, the connection is cut, so that the reader
// cannot take a part for the whole.
func (g *gateway) stream(ctx context.Context, contentType string, produce func(context.Context, io.Writer) error) error {
	c := callOf(ctx)
	if !g.streams.enter(c.caller.Customer) {
		return eventstore.ErrOverloaded
	}
	defer g.streams.leave(c.caller.Customer)
	ctx, cancel := g.unhurried(c)
	defer cancel()

	w := &streamWriter{ctx: ctx, call: c, contentType: contentType}
	defer context.AfterFunc(ctx, func() { _ = http.NewResponseController(c).SetWriteDeadline(time.Now().Add(streamFarewell)) })()
	err := produce(ctx, w)
	if err != nil && c.answered {
		c.failure, c.cut = err, true
		return nil
	}
	return err
}

// A streamWriter sends each write at once.
type streamWriter struct {
	mu          sync.Mutex
	ctx         context.Context
	call        *call
	contentType string
}

func (w *streamWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.call.answered {
		w.call.Header().Set("Content-Type", w.contentType)
		w.call.Header().Set("Cache-Control", "no-store")
		w.call.Header().Set("X-Accel-Buffering", "no")
		w.call.WriteHeader(http.StatusOK)
	}
	control := http.NewResponseController(w.call)
	_ = control.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
	if err := w.ctx.Err(); err != nil { // only now, as the deadline may have replaced the farewell's
		return 0, err
	}
	n, err := w.call.Write(data)
	if err == nil {
		err = control.Flush()
	}
	return n, err
}

// sendEvents streams server-sent events until produce returns, the reader leaves, its key is
// revoked or the server stops. Whichever it was, the reader can resume.
func (g *gateway) sendEvents(ctx context.Context, produce func(context.Context, io.Writer) error) error {
	c := callOf(ctx)
	return g.stream(ctx, eventStreamType, func(ctx context.Context, w io.Writer) error {
		ctx, cancel := context.WithCancel(ctx)
		var beating sync.WaitGroup
		defer beating.Wait()
		defer cancel()
		if _, err := io.WriteString(w, ": open\n\n"); err != nil {
			return err
		}
		w = checkedWriter{w, func() bool {
			caller, _ := g.Identity.Authenticate(ctx, credential(c.request))
			return caller.Known()
		}}
		beating.Go(func() {
			defer cancel()
			heartbeat(ctx, w)
		})
		if err := produce(ctx, w); ctx.Err() == nil {
			c.failure = err
		}
		return nil
	})
}

// A checkedWriter sends nothing once its reader's credential has ended.
type checkedWriter struct {
	to      io.Writer
	allowed func() bool
}

func (w checkedWriter) Write(data []byte) (int, error) {
	if !w.allowed() {
		return 0, errors.New("the credential is no longer valid, or cannot be checked")
	}
	return w.to.Write(data)
}

// heartbeat keeps proxies from closing a quiet stream.
func heartbeat(ctx context.Context, w io.Writer) {
	for tick := time.Tick(heartbeatEvery); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		if _, err := io.WriteString(w, ":\n\n"); err != nil {
			return
		}
	}
}

// appendEvent adds a server-sent event. Compact JSON has no line break that could end it early.
func appendEvent(to []byte, id int64, data any) ([]byte, error) {
	encoded, err := json.Marshal(data, jsontext.AllowInvalidUTF8(true))
	return fmt.Appendf(to, "id: %d\ndata: %s\n\n", id, encoded), err
}
