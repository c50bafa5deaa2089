package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const requestTimeout = time.Minute

// A Request is for a path under /api/v1/. Each line of Headers ends in "\r\n".
type Request struct {
	Method, Path, Key, Headers, Body string
}

// Admin returns a request with the admin key.
func Admin(method, path, body string) Request {
	return Request{Method: method, Path: path, Key: AdminKey, Body: body}
}

// A Conn is one kept-alive connection. Unlike an [http.Client] it has no goroutines,
// which leaves more of a shared machine to the server.
type Conn struct {
	net.Conn
	reader  *bufio.Reader
	request []byte
	body    bytes.Buffer
}

// Dial opens a connection, which is closed at the latest when the benchmark ends.
func (s *Server) Dial() *Conn {
	s.b.Helper()
	conn, err := net.Dial("tcp", s.Address)
	check(s.b, err)
	s.b.Cleanup(func() { _ = conn.Close() })
	return &Conn{Conn: conn, reader: bufio.NewReader(conn)}
}

// Do returns the answer's body, which is valid until the next call. A status other than 2xx is an error.
func (c *Conn) Do(r Request) ([]byte, error) {
	c.request = fmt.Appendf(c.request[:0],
		"%s /api/v1/%s HTTP/1.1\r\nHost: till\r\nX-API-Key: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n%s\r\n%s",
		r.Method, r.Path, r.Key, len(r.Body), r.Headers, r.Body)
	_ = c.SetDeadline(time.Now().Add(requestTimeout))
	if _, err := c.Write(c.request); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	c.body.Reset()
	if _, err = c.body.ReadFrom(response.Body); err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s %s", r.Method, r.Path, response.Status, &c.body)
	}
	return c.body.Bytes(), err
}

// A Result is how long some work took, in all and piece by piece.
type Result struct {
	Wall time.Duration
	Each []time.Duration
}

// Rate returns the pieces done in a second.
func (r Result) Rate() float64 { return float64(len(r.Each)) / r.Wall.Seconds() }

// Quantile returns the time within which that share of the pieces were done.
func (r Result) Quantile(share float64) time.Duration {
	return slices.Sorted(slices.Values(r.Each))[int(share*float64(len(r.Each)-1))]
}

// Load does n pieces of work, inFlight at a time, on connections spread over the servers.
// The first error ends the benchmark.
func Load(n, inFlight int, work func(c *Conn, i int) error, servers ...*Server) Result {
	b := servers[0].b
	b.Helper()
	conns := make([]*Conn, min(n, inFlight))
	for i := range conns {
		conns[i] = servers[i%len(servers)].Dial()
	}
	var taken atomic.Int64
	each, start := make([]time.Duration, n), time.Now()
	group, ctx := errgroup.WithContext(b.Context())
	for _, conn := range conns {
		group.Go(func() (err error) {
			defer conn.Close()
			for i := int(taken.Add(1)) - 1; i < n && err == nil && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				began := time.Now()
				err = work(conn, i)
				each[i] = time.Since(began)
			}
			return err
		})
	}
	check(b, group.Wait())
	return Result{time.Since(start), each}
}
