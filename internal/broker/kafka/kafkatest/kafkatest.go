// Package kafkatest gives a test a Kafka: franz-go's kfake, which speaks the protocol on loopback,
// or the real cluster whose URL is in TILL_TEST_KAFKA_URL.
package kafkatest

import (
	"crypto/rand"
	"net/netip"
	"net/url"
	"os"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

// Variable names a real cluster. Each test leaves topics and groups there whose names begin with "till-test-".
const Variable = "TILL_TEST_KAFKA_URL"

// A Server is a cluster that no other test sees.
type Server struct {
	url  string
	dir  string // empty for a real cluster
	port int
	fake *kfake.Cluster
}

// Start returns a server that accepts connections.
func Start(t testing.TB) *Server {
	t.Helper()
	if os.Getenv(Variable) == "" {
		return StartFake(t)
	}
	address, err := url.Parse(os.Getenv(Variable))
	if err != nil {
		t.Fatalf("kafkatest: %s is no URL", Variable)
	}
	query := address.Query()
	query.Set("prefix", "till-test-"+rand.Text()[:8]+".")
	address.RawQuery = query.Encode()
	return &Server{url: address.String()}
}

// StartFake is Start for a test that must kill its server, or look inside it.
func StartFake(t testing.TB) *Server {
	t.Helper()
	s := &Server{dir: t.TempDir()}
	t.Cleanup(func() { s.Kill(t) })
	s.Restart(t)
	return s
}

// URL is the server's address, which a restart keeps.
func (s *Server) URL() string { return s.url }

// Fake returns the running kfake, or nil.
func (s *Server) Fake() *kfake.Cluster { return s.fake }

// Kill closes the server and all its connections. On a real cluster it skips the test.
func (s *Server) Kill(t testing.TB) {
	t.Helper()
	if s.dir == "" {
		t.Skip("a test cannot kill the cluster in " + Variable)
	}
	if s.fake != nil {
		s.fake.Close()
		s.fake = nil
	}
}

// Restart kills the server if it runs, and starts it on the same data.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Kill(t)
	fake, err := kfake.NewCluster(kfake.Ports(s.port), kfake.DataDir(s.dir))
	if err != nil {
		t.Fatalf("kafkatest: %v", err)
	}
	s.fake, s.url = fake, "kafka://"+fake.ListenAddrs()[0]
	s.port = int(netip.MustParseAddrPort(fake.ListenAddrs()[0]).Port())
}
