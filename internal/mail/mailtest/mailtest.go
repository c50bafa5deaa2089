// Package mailtest runs an SMTP server on loopback, which demands a password and keeps what it gets.
package mailtest

import (
	"errors"
	"io"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// Unknown starts the addresses that the server refuses.
const Unknown = "unknown"

// A Server is stopped when its test ends.
type Server struct {
	URL string

	mu    sync.Mutex
	boxes map[string][]Message
}

// A Message is one mail, decoded.
type Message struct {
	Header mail.Header
	Text   string
}

// Start returns a server with empty mailboxes.
func Start(t testing.TB) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{URL: "smtp://till:p%40ss@" + listener.Addr().String(), boxes: map[string][]Message{}}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{server: s}, nil }))
	server.AllowInsecureAuth, server.EnableSMTPUTF8 = true, true
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	t.Cleanup(func() {
		_, _ = server.Close(), listener.Close()
		serving.Wait()
	})
	return s
}

// Box returns all that was sent to an address so far.
func (s *Server) Box(address string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.boxes[address]
}

type session struct {
	server *Server
	known  bool
	to     []string
}

func (*session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if s.known = user == "till" && password == "p@ss"; !s.known {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.known {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasPrefix(to, Unknown) {
		return errors.New("there is no " + to)
	}
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	for _, to := range s.to {
		s.server.boxes[to] = append(s.server.boxes[to], Message{message.Header, string(text)})
	}
	return err
}

func (s *session) Reset()      { s.to = nil }
func (*session) Logout() error { return nil }
