package notifications

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const maxAnswerBytes = 16 << 10 // of its headers, and again of its body

// A poster makes attempts. It has a client for each scheme, because the guard's verdict depends on that.
type poster map[string]*http.Client

func newPoster(g guard, timeout time.Duration) poster {
	return poster{"http": newClient(g, "http", timeout), "https": newClient(g, "https", timeout)}
}

// newClient uses no proxy and follows no redirect, so that the address that is checked is the one that is meant.
func newClient(g guard, scheme string, timeout time.Duration) *http.Client {
	dialer := &net.Dialer{Timeout: timeout, Control: func(_, address string, _ syscall.RawConn) error {
		if resolved, err := netip.ParseAddrPort(address); err != nil || !g.permits(scheme, resolved.Addr()) {
			return errAddress
		}
		return nil
	}}
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: dialer.DialContext, TLSHandshakeTimeout: timeout, DisableCompression: true, MaxResponseHeaderBytes: maxAnswerBytes,
			MaxIdleConns: maxFlying, MaxIdleConnsPerHost: maxWindow, IdleConnTimeout: 30 * time.Second,
		},
	}
}

func (p poster) close() {
	for _, client := range p {
		client.CloseIdleConnections()
	}
}

// post returns the receiver's status, or 0, and why the attempt failed, if it did.
func (p poster) post(ctx context.Context, c claim, body []byte) (answer int, failure string) {
	request, err := signedRequest(ctx, c, body)
	if err != nil {
		return 0, "the request could not be made"
	}
	response, err := p[request.URL.Scheme].Do(request)
	if err != nil {
		return 0, describe(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes) // so that the connection can be used again
	switch response.StatusCode / 100 {
	case 2:
		return response.StatusCode, ""
	case 3:
		return response.StatusCode, "redirects are not followed"
	}
	return response.StatusCode, "the answer was not 2xx"
}

func signedRequest(ctx context.Context, c claim, body []byte) (*http.Request, error) {
	id, now := c.WebhookID(), time.Now()
	signatures := make([]string, len(c.Secrets))
	for i, secret := range c.Secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err == nil {
			signatures[i], err = signer.Sign(id, now, body)
		}
		if err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Till")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return request, nil
}

// describe uses words of its own, because an error's name the URL, the shop's resolver and its addresses.
func describe(err error) string {
	network, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, errAddress):
		return "refused when connecting: " + errAddress.Error()
	case errors.Is(err, context.Canceled):
		return "the server was stopped before the answer came"
	case errors.As(err, new(*net.DNSError)):
		return "the name could not be resolved"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "the TLS certificate is not valid"
	case network != nil && network.Timeout():
		return "no answer came in time"
	}
	return "the connection failed"
}
