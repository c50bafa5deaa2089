package kafka

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// A cluster is what a URL says.
type cluster struct {
	options []kgo.Opt
	prefix  string // of every topic and group
}

var legalPrefix = regexp.MustCompile(`^[\w.-]{0,200}$`)

func parse(address string) (cluster, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "kafka" && u.Scheme != "kafkas" || u.Host == "" || len(u.Path) > 1 { // err would quote the password
		return cluster{}, errors.New("the broker's URL must be like kafka://host:9092,other:9092, or kafkas://user:password@host:9093 for TLS")
	}
	query := u.Query()
	for name := range query {
		if name != "prefix" && name != "sasl" {
			return cluster{}, fmt.Errorf("the broker's URL has the parameter %q, which is neither prefix nor sasl", name)
		}
	}
	c := cluster{prefix: query.Get("prefix"), options: []kgo.Opt{
		kgo.SeedBrokers(strings.Split(u.Host, ",")...),
		kgo.ClientID("till"),
		kgo.MetadataMinAge(250 * time.Millisecond), // a new topic or leader is otherwise found only after 5 s
	}}
	if !legalPrefix.MatchString(c.prefix) {
		return cluster{}, fmt.Errorf("the prefix %q must be at most 200 letters, digits, dots, hyphens and underscores", c.prefix)
	}
	if u.Scheme == "kafkas" {
		c.options = append(c.options, kgo.DialTLS())
	}
	if u.User != nil {
		login, err := mechanism(query.Get("sasl"), u.User)
		if err != nil {
			return cluster{}, err
		}
		c.options = append(c.options, kgo.SASL(login))
	}
	return c, kgo.ValidateOpts(c.options...)
}

func mechanism(name string, user *url.Userinfo) (sasl.Mechanism, error) {
	password, _ := user.Password()
	switch name {
	case "", "scram-sha-512":
		return scram.Auth{User: user.Username(), Pass: password}.AsSha512Mechanism(), nil
	case "scram-sha-256":
		return scram.Auth{User: user.Username(), Pass: password}.AsSha256Mechanism(), nil
	case "plain":
		return plain.Auth{User: user.Username(), Pass: password}.AsMechanism(), nil
	}
	return nil, fmt.Errorf("sasl must be scram-sha-512, scram-sha-256 or plain, not %q", name)
}

func (c cluster) client(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(c.options, options)...)
}
