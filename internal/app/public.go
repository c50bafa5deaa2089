package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/netip"
	"net/url"

	"github.com/google/uuid"

	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
	"example.com/till/api"
	"example.com/till/internal/mail"
	"example.com/till/internal/ratelimit"
	"example.com/till/services/identity"
)

// Public is how a shop faces the public. Its tags make each field a flag and a variable.
type Public struct {
	Registration  string       `default:"closed" enum:"open,closed" help:"open lets anyone register."`
	WelcomeCredit value.Amount `default:"0" help:"What each registered customer gets, once."`
	SMTPURL       string       `name:"smtp-url" placeholder:"URL" help:"smtp://user:password@host:587 or smtps://…, for verification and password resets."`
	MailFrom      string       `placeholder:"ADDRESS" help:"The sender of that mail."`
	AccountURL    string       `placeholder:"URL" help:"Your page that takes a mailed token, as #verify=TOKEN or #reset=TOKEN."`

	RateLimits     string   `default:"on" enum:"on,off" help:"off is for benchmarks."`
	RedisURL       string   `placeholder:"URL" help:"A Redis that shares the rate limits' counts between replicas."`
	TrustedProxies []string `placeholder:"RANGE" help:"Addresses or ranges whose X-Forwarded-For counts."`
}

// check names the first setting that is wrong.
func (p Public) check() error {
	if _, err := p.terms(); err != nil {
		return err
	}
	limits, err := p.limits()
	return errors.Join(err, limits.Close())
}

func (p Public) terms() (identity.Terms, error) {
	terms := identity.Terms{Open: p.Registration == "open", WelcomeCredit: p.WelcomeCredit, AccountURL: p.AccountURL}
	if p.WelcomeCredit < 0 || !value.InRange(p.WelcomeCredit) {
		return terms, errors.New("welcome-credit must be 0 or more, and below 10^12")
	}
	if page, err := url.Parse(p.AccountURL); p.AccountURL != "" && (err != nil || page.Host == "" || page.Fragment != "") {
		return terms, errors.New("account-url must be a URL without a fragment, such as https://shop.example/account")
	}
	if p.SMTPURL == "" {
		return terms, nil
	}
	sender, err := mail.NewSender(p.SMTPURL, p.MailFrom)
	if err == nil {
		terms.Send = sender.Send
	}
	return terms, err
}

func (p Public) limits() (limits api.RateLimits, err error) {
	for _, proxy := range p.TrustedProxies {
		if address, err := netip.ParseAddr(proxy); err == nil {
			proxy = netip.PrefixFrom(address, address.BitLen()).String()
		}
		if _, err := netip.ParsePrefix(proxy); err != nil {
			return limits, fmt.Errorf("trusted-proxies must be addresses or ranges such as 10.0.0.0/8, and %q is neither", proxy)
		}
		limits.Proxies = append(limits.Proxies, proxy)
	}
	switch {
	case p.RateLimits == "off":
	case p.RedisURL == "":
		limits.Counter = ratelimit.InMemory()
	default:
		limits.Counter, err = ratelimit.InRedis(p.RedisURL)
	}
	return limits, err
}

// face sets up accounts and rate limits.
func (a *App) face(p Public) error {
	terms, err := p.terms()
	if err != nil {
		return err
	}
	if terms.Open && terms.WelcomeCredit > 0 && terms.Send == nil {
		a.logger.Warn("without smtp-url no address is verified, so each made-up one gets the welcome credit")
	}
	terms.Welcome = func(ctx context.Context, customer string, credit value.Amount) error {
		_, _, err := a.Wallet.Deposit(ctx, welcomeDeposit(customer, credit), "")
		return err
	}
	a.Accounts = a.Identity.Accounts(terms, a.logger)
	a.RateLimits, err = p.limits()
	return err
}

// welcomeDeposit has an id that follows from the customer alone, and must never change.
func welcomeDeposit(customer string, credit value.Amount) wallet.Transfer {
	id := uuid.NewHash(sha256.New(), uuid.Nil, []byte("welcome\x00"+customer), 8)
	return wallet.Transfer{ID: id.String(), Customer: customer, Amount: credit, Source: "welcome"}
}
