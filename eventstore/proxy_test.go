package eventstore_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"example.com/till/eventstore"
)

// tripwire, as a memo, marks the append at which a proxy's fault strikes.
const tripwire = "tripwire"

type fault int32

const (
	noFault       fault = iota
	loseAnswer          // Postgres gets the whole append, and then the connection is cut
	freezeBefore        // the client falls silent just before the append
	freezeHalfway       // the append is executed, but what would commit it never arrives
)

// A proxy stands on loopback between a store and the test's Postgres.
type proxy struct {
	listener         net.Listener
	network, address string
	armed            atomic.Int32
	refused          atomic.Int64 // connections, while down
	running          sync.WaitGroup

	mu    sync.Mutex
	down  bool
	conns []net.Conn
}

func newProxy(t testing.TB, url string) *proxy {
	t.Helper()
	config, err := pgconn.ParseConfig(url)
	check(t, err)
	p := &proxy{}
	p.network, p.address = pgconn.NetworkAddress(config.Host, config.Port)
	p.listener, err = net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	p.running.Go(p.accept)
	t.Cleanup(func() {
		_ = p.listener.Close()
		p.setDown(true)
		p.running.Wait()
	})
	return p
}

// route is the option that sends a store's connections through the proxy.
func (p *proxy) route(c *eventstore.Config) {
	c.Database.ConnConfig.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", p.listener.Addr().String())
	}
}

// arm has the fault strike once.
func (p *proxy) arm(f fault) { p.armed.Store(int32(f)) }

func (p *proxy) struck() bool { return fault(p.armed.Load()) == noFault }

// setDown cuts all connections, and refuses new ones while down.
func (p *proxy) setDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
	p.down, p.conns = down, nil
}

func (p *proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		if !p.link(client) {
			p.refused.Add(1)
			_ = client.Close()
		}
	}
}

func (p *proxy) link(client net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		return false
	}
	server, err := net.Dial(p.network, p.address)
	if err != nil {
		return false
	}
	p.conns = append(p.conns, client, server)
	answers := &lossyWriter{to: client}
	p.running.Go(func() {
		defer server.Close()
		p.forward(client, server, answers)
	})
	p.running.Go(func() {
		_, _ = io.Copy(answers, server)
		_ = client.Close()
	})
	return true
}

// forward passes on the client's messages, one at a time.
func (p *proxy) forward(client, server net.Conn, answers *lossyWriter) {
	const bind, execute, copyData = 'B', 'E', 'd'
	striking := noFault
	for typeBytes := 0; ; typeBytes = 1 { // the first message has no type
		message, err := readMessage(client, typeBytes)
		if err != nil {
			return
		}
		if striking == noFault && (message[0] == bind || message[0] == copyData) && bytes.Contains(message, []byte(tripwire)) {
			striking = fault(p.armed.Swap(int32(noFault)))
		}
		if striking == freezeBefore {
			break
		}
		answers.losing.Store(striking == loseAnswer)
		if _, err := server.Write(message); err != nil || striking == freezeHalfway && (message[0] == execute || message[0] == copyData) {
			break
		}
	}
	_, _ = io.Copy(io.Discard, client)
}

// A lossyWriter, once losing, fails at Postgres's report that it is ready again, which follows the commit.
type lossyWriter struct {
	to     io.Writer
	losing atomic.Bool
}

func (w *lossyWriter) Write(answer []byte) (int, error) {
	if w.losing.Load() && bytes.HasSuffix(answer, []byte("Z\x00\x00\x00\x05I")) {
		return 0, io.ErrClosedPipe
	}
	return w.to.Write(answer)
}

func readMessage(from io.Reader, typeBytes int) ([]byte, error) {
	header := make([]byte, typeBytes+4)
	if _, err := io.ReadFull(from, header); err != nil {
		return nil, err
	}
	body := make([]byte, binary.BigEndian.Uint32(header[typeBytes:])-4)
	_, err := io.ReadFull(from, body)
	return append(header, body...), err
}
