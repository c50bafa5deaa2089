package api

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"example.com/till/eventstore"
	"example.com/till/services/identity"
)

const (
	requestIDHeader    = "X-Request-Id"
	maxRequestIDLength = 200
)

// A call is one request on its way through the gateway.
type call struct {
	http.ResponseWriter
	request    *http.Request
	id         string
	wait       time.Duration
	holder     identity.Caller // of the credential, once identified
	identified bool
	caller     identity.Caller // the holder, if the route asks for one
	customer   string          // the caller, or whom an admin acts as; empty for an admin as such
	status     int
	answered   bool
	cut        bool  // the answer broke off, and must not look whole
	failure    error // for the log, never for the caller
}

type callKey struct{}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

// WriteHeader ignores huma's status after a handler has answered by itself.
func (c *call) WriteHeader(status int) {
	if !c.answered {
		c.status, c.answered = status, true
		c.ResponseWriter.WriteHeader(status)
	}
}

func (c *call) Write(data []byte) (int, error) {
	c.WriteHeader(http.StatusOK)
	return c.ResponseWriter.Write(data)
}

// unhurried returns a context without the handler's timeout, which ends when the caller leaves or the server stops.
func (g *gateway) unhurried(c *call) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(c.request.Context())
	forget := context.AfterFunc(g.stopping, cancel)
	return ctx, func() { forget(); cancel() }
}

func (c *call) Unwrap() http.ResponseWriter { return c.ResponseWriter }

// ServeHTTP names, admits and logs every request.
func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &call{ResponseWriter: w, id: requestID(r), wait: preferredWait(r.Header.Values("Prefer")), status: http.StatusOK}
	w.Header().Set(requestIDHeader, c.id)
	r = r.WithContext(context.WithValue(r.Context(), callKey{}, c))
	c.request = r
	defer g.finish(c, r, time.Now())

	if r.URL.Path != livePath { // a busy process is not a dead one
		if !g.requests.TryAcquire(1) {
			writeError(c, r, eventstore.ErrOverloaded)
			return
		}
		defer g.requests.Release(1)
	}
	g.router.ServeHTTP(c, r)
}

func (g *gateway) finish(c *call, r *http.Request, start time.Time) {
	if cause := recover(); cause != nil {
		c.cut = c.answered
		if c.failure = fmt.Errorf("panic: %v\n%s", cause, debug.Stack()); !c.cut {
			writeError(c, r, c.failure)
		}
	}
	g.log(c, r, start)
	if c.cut {
		panic(http.ErrAbortHandler)
	}
}

func (g *gateway) log(c *call, r *http.Request, start time.Time) {
	level, attrs := slog.LevelInfo, append(make([]slog.Attr, 0, 6),
		slog.String("method", r.Method), slog.String("path", r.URL.Path), slog.Int("status", c.status),
		slog.Duration("took", time.Since(start).Round(time.Microsecond)), slog.String("request_id", c.id))
	switch {
	case c.failure != nil && c.status == http.StatusInternalServerError:
		level, attrs = slog.LevelError, append(attrs, slog.Any("error", c.failure))
	case c.failure != nil:
		level, attrs = slog.LevelWarn, append(attrs, slog.Any("error", c.failure))
	case strings.HasPrefix(r.URL.Path, "/health"):
		level = slog.LevelDebug
	}
	if handler := g.logger.Handler(); handler.Enabled(r.Context(), level) { // as Logger.Log, less its walk up the stack
		record := slog.NewRecord(time.Now(), level, "request", 0)
		record.AddAttrs(attrs...)
		_ = handler.Handle(r.Context(), record)
	}
}

// requestID keeps the caller's id if it is fit for a header, a log line and an event.
func requestID(r *http.Request) string {
	id := r.Header.Get(requestIDHeader)
	if id != "" && len(id) <= maxRequestIDLength && !strings.ContainsFunc(id, func(c rune) bool { return c < ' ' || c > '~' }) {
		return id
	}
	return strconv.FormatUint(rand.Uint64()|1<<63, 36)
}

const maxWait = 60 * time.Second

// preferredWait reads "Prefer: wait=N". As RFC 7240 has it, what is not understood is ignored.
func preferredWait(headers []string) time.Duration {
	for _, header := range headers {
		for preference := range strings.FieldsFuncSeq(header, func(c rune) bool { return c == ',' || c == ';' }) {
			if name, text, _ := strings.Cut(preference, "="); strings.EqualFold(strings.TrimSpace(name), "wait") {
				seconds, _ := strconv.ParseUint(strings.Trim(text, ` "`), 10, 16) // the largest value, if out of range
				return min(time.Duration(seconds)*time.Second, maxWait)
			}
		}
	}
	return 0
}
