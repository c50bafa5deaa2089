package shoptest

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
)

// A Feed is an open answer of server-sent events. It reads only when asked to.
type Feed struct {
	t       testing.TB
	request string
	reader  *bufio.Reader
}

// Follow gets a path as server-sent events, and ends the test unless they begin.
func (c Client) Follow(path string) *Feed {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	c.t.Cleanup(cancel)
	response, err := c.With("Accept", "text/event-stream").open(ctx, http.MethodGet, path, nil) //nolint:bodyclose // cancel does
	check(c.t, err)
	if kind := response.Header.Get("Content-Type"); response.StatusCode != http.StatusOK || kind != "text/event-stream" {
		c.t.Fatalf("GET %s: got %s as %s, want server-sent events", path, response.Status, kind)
	}
	return &Feed{c.t, "GET " + path, bufio.NewReader(response.Body)}
}

// Next waits for an event, and ends the test unless it has the id and its data matches want, as in [Reply.Is].
func (f *Feed) Next(id string, want ...string) {
	f.t.Helper()
	got, data, err := f.next()
	if err != nil || got != id {
		f.t.Fatalf("%s: got event %q %.500s (%v), want event %q", f.request, got, data, err, id)
	}
	Reply{Status: http.StatusOK, Body: data, t: f.t, request: f.request}.Is(http.StatusOK, want...)
}

// Ends waits for the answer's proper end, with no event before it.
func (f *Feed) Ends() {
	f.t.Helper()
	if id, data, err := f.next(); err != io.EOF { //nolint:errorlint // only this is a proper end
		f.t.Fatalf("%s: got event %q %.500s (%v), want the end", f.request, id, data, err)
	}
}

func (f *Feed) next() (id, data string, _ error) {
	for {
		line, err := f.reader.ReadString('\n')
		if err != nil || line == "\n" && data != "" {
			return id, data, err
		}
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); field {
		case "id":
			id = value
		case "data":
			data = value
		}
	}
}
