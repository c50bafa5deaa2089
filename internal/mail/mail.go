// Package mail sends plain text through an SMTP server. Nothing leaves the machine without TLS.
package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
)

const timeout = 10 * time.Second // for each step of the conversation

// A Sender sends as one address.
type Sender struct {
	client *gomail.Client
	from   string
}

// NewSender takes smtp://user:password@host:port, which uses STARTTLS unless the host
// is this machine, or the like with smtps. It does not connect.
func NewSender(server, from string) (*Sender, error) {
	u, err := url.Parse(server)
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" {
		return nil, errors.New("smtp-url must look like smtp://user:password@host:587, or start with smtps://") // err would show the password
	}
	if strings.Contains(u.Hostname(), ":") { // the client would dial it without its brackets
		return nil, errors.New("smtp-url must give a name or an IPv4 address as its host")
	}
	if err := gomail.NewMsg().From(from); err != nil {
		return nil, fmt.Errorf("mail-from must be an address when smtp-url is set: %w", err)
	}
	client, err := gomail.NewClient(u.Hostname(), optionsOf(u)...)
	if err != nil {
		return nil, fmt.Errorf("smtp-url: %w", err)
	}
	return &Sender{client, from}, nil
}

func optionsOf(u *url.URL) []gomail.Option {
	options, usualPort, auth := []gomail.Option{gomail.WithTimeout(timeout)}, "587", gomail.SMTPAuthAutoDiscover
	if u.Scheme == "smtps" {
		options, usualPort = append(options, gomail.WithSSL()), "465"
	} else if ip, _ := netip.ParseAddr(u.Hostname()); ip.IsLoopback() || u.Hostname() == "localhost" {
		options, auth = append(options, gomail.WithTLSPolicy(gomail.NoTLS)), gomail.SMTPAuthPlainNoEnc
	}
	if password, given := u.User.Password(); given {
		options = append(options, gomail.WithSMTPAuth(auth), gomail.WithUsername(u.User.Username()), gomail.WithPassword(password))
	}
	port, _ := strconv.Atoi(cmp.Or(u.Port(), usualPort)) // the client refuses one that is out of range
	return append(options, gomail.WithPort(port))
}

// Send returns once the server has taken the mail. Its error is fit for a log: it does not name the recipient.
func (s *Sender) Send(ctx context.Context, to, subject, text string) error {
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	message.Subject(subject)
	message.SetBodyString(gomail.TypeTextPlain, text)
	if errors.Join(message.From(s.from), message.To(to)) != nil {
		return errors.New("the recipient is not an address")
	}
	if err := s.client.DialAndSendWithContext(ctx, message); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), to, "(recipient)"))
	}
	return nil
}
