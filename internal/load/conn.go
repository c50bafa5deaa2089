// Package load puts a shop under load over HTTP, and checks its books against a record of its own.
// It knows only the public API, so it can drive any server that has those routes.
package load

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	dialTimeout    = 10 * time.Second
	requestTimeout = 2 * time.Minute
)

// A Target is a server, and its admin key.
type Target struct {
	url      *url.URL
	adminKey string
}

// NewTarget takes the URL under which the server has /api/v1.
func NewTarget(address, adminKey string) (Target, error) {
	parsed, err := url.Parse(strings.TrimSuffix(strings.TrimRight(address, "/"), "/api/v1"))
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" || parsed.User != nil {
		return Target{}, errors.New("url must look like http://127.0.0.1:8080 or https://shop.example")
	}
	if adminKey == "" || strings.ContainsAny(adminKey, "\r\n") {
		return Target{}, errors.New("admin-key must be the server's, on one line")
	}
	return Target{parsed, adminKey}, nil
}

func (t Target) dial() (net.Conn, error) {
	address, dialer := net.JoinHostPort(t.url.Hostname(), cmp.Or(t.url.Port(), t.url.Scheme)), &net.Dialer{Timeout: dialTimeout}
	if t.url.Scheme == "https" {
		return (&tls.Dialer{NetDialer: dialer}).Dial("tcp", address)
	}
	return dialer.Dial("tcp", address)
}

// A Request is one call.
type Request struct {
	Method  string
	Path    string // under /api/v1/, unless it starts with a slash
	Key     string // the admin key if empty
	Headers string // each line ends in "\r\n"
	Body    string
}

// Admin returns a request with the admin key.
func Admin(method, path, body string) Request { return Request{Method: method, Path: path, Body: body} }

// A Conn is one kept-alive connection. Unlike an [http.Client] it has no goroutines,
// which leaves more of a shared machine to the server.
type Conn struct {
	target  Target
	socket  net.Conn // nil until a call needs it
	reader  *bufio.Reader
	request []byte
	body    bytes.Buffer
}

// Conn returns a connection that opens at its first call. The caller must close it.
func (t Target) Conn() *Conn { return &Conn{target: t, reader: bufio.NewReader(nil)} }

// Close hangs up. A later call dials again.
func (c *Conn) Close() {
	if c.socket != nil {
		_ = c.socket.Close()
		c.socket = nil
	}
}

// Do returns the answer's body, which is valid until the next call. A status other than 2xx is a [*StatusError].
func (c *Conn) Do(r Request) ([]byte, error) {
	status, err := c.exchange(r)
	switch {
	case err != nil:
		c.Close()
		return nil, fmt.Errorf("%s %s: %w", r.Method, r.Path, err)
	case status/100 != 2:
		return nil, &StatusError{r.Method + " " + r.Path, status, c.body.String()}
	}
	return c.body.Bytes(), nil
}

// DoAll sends the requests in order, up to the first that fails.
func (c *Conn) DoAll(requests ...Request) error {
	for _, r := range requests {
		if _, err := c.Do(r); err != nil {
			return err
		}
	}
	return nil
}

// Decode is Do for an answer in JSON.
func (c *Conn) Decode(r Request, answer any) error {
	body, err := c.Do(r)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, answer); err != nil {
		return fmt.Errorf("%s %s: %w", r.Method, r.Path, err)
	}
	return nil
}

func (c *Conn) exchange(r Request) (status int, _ error) {
	if err := c.send(r); err != nil {
		return 0, err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	c.body.Reset()
	_, err = c.body.ReadFrom(response.Body)
	if response.Close { // as proxies do after some number of requests
		c.Close()
	}
	return response.StatusCode, err
}

func (c *Conn) send(r Request) (err error) {
	if c.socket == nil {
		if c.socket, err = c.target.dial(); err != nil {
			return err
		}
		c.reader.Reset(c.socket)
	}
	root := "/api/v1/"
	if strings.HasPrefix(r.Path, "/") {
		root = ""
	}
	c.request = fmt.Appendf(c.request[:0],
		"%s %s%s%s HTTP/1.1\r\nHost: %s\r\nX-API-Key: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n%s\r\n%s",
		r.Method, c.target.url.EscapedPath(), root, r.Path, c.target.url.Host, cmp.Or(r.Key, c.target.adminKey), len(r.Body), r.Headers, r.Body)
	if err := c.socket.SetDeadline(time.Now().Add(requestTimeout)); err != nil {
		return err
	}
	_, err = c.socket.Write(c.request)
	return err
}

// A StatusError is an answer other than 2xx.
type StatusError struct {
	Call   string
	Status int
	Body   string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s: %d %s: %.300s", e.Call, e.Status, http.StatusText(e.Status), strings.TrimSpace(e.Body))
}
