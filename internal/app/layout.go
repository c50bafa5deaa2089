package app

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/till/internal/links"
)

const (
	gateway  = "api"
	postgres = "postgres"

	defaultNamespace = "Till.Contracts"
)

// Layout is what a process runs, and what joins it to the others. Its tags make each field a flag and a variable.
// The zero value is all services, on Postgres.
type Layout struct {
	Services        []string `placeholder:"NAME" help:"What this process runs: api, orders, inventory, wallet, shipping, invoicing, catalog, notifications. The default is all."`
	Transport       string   `placeholder:"NAME" help:"What carries events between services: postgres (the default), rabbitmq or kafka."`
	PublishTo       string   `placeholder:"NAME" help:"rabbitmq or kafka, to send it the events for other systems while the transport is postgres."`
	BrokerURL       string   `placeholder:"URL" help:"amqp://user:password@host:5672/vhost or kafka://host:9092."`
	BrokerNamespace string   `placeholder:"NAME" help:"The namespace of the messages' types (Till.Contracts)."`
	OutsideShipping bool     `help:"A service of yours answers the requests to ship, over the broker."`
}

// everything returns the names that Services can hold, beside "all".
func everything() []string {
	return append([]string{gateway}, slices.Sorted(maps.Keys(new(Databases).ByService()))...)
}

func (l Layout) runs(service string) bool {
	return len(l.Services) == 0 || slices.Contains(l.Services, "all") || slices.Contains(l.Services, service)
}

// Listens reports whether the process answers HTTP.
func (l Layout) Listens() bool { return l.runs(gateway) }

// Names returns what the process runs.
func (l Layout) Names() []string {
	return slices.DeleteFunc(everything(), func(service string) bool { return !l.runs(service) })
}

func (l Layout) runsAll() bool { return len(l.Names()) == len(everything()) }

func (l Layout) overBroker() bool { return cmp.Or(l.Transport, postgres) != postgres }

// broker returns the kind of broker that is used in either way, or "".
func (l Layout) broker() string {
	if l.overBroker() {
		return l.Transport
	}
	return l.PublishTo
}

// needs reports whether the process opens a service's database.
func (l Layout) needs(database string) bool {
	switch {
	case l.Listens():
		return true
	case database == "identity": // which has no work apart from the gateway's
		return false
	case l.runs(database), l.runs("notifications") && (database == "orders" || database == "shipping"):
		return true
	}
	return !l.overBroker() && slices.ContainsFunc(Config{}.links(), func(k links.Link) bool { return k.Source == database && l.runs(k.Consumer) })
}

// check names the first setting that is wrong.
func (l Layout) check() error {
	for _, service := range l.Services {
		if service != "all" && !slices.Contains(everything(), service) {
			return fmt.Errorf("services has %q, which is none of all, %s", service, strings.Join(everything(), ", "))
		}
	}
	switch {
	case l.overBroker() && brokers[l.Transport] == nil:
		return fmt.Errorf("transport must be postgres, rabbitmq or kafka, not %q", l.Transport)
	case l.PublishTo != "" && brokers[l.PublishTo] == nil:
		return fmt.Errorf("publish-to must be rabbitmq or kafka, not %q", l.PublishTo)
	case l.PublishTo != "" && l.overBroker():
		return fmt.Errorf("publish-to goes with the transport postgres; %s gets all events as it is", l.Transport)
	case l.OutsideShipping && !l.overBroker():
		return errors.New("outside-shipping needs the transport rabbitmq or kafka")
	case l.broker() == "" && l.BrokerURL != "":
		return errors.New("broker-url needs transport or publish-to, to say what the broker is for")
	case l.broker() == "":
		return nil
	case l.BrokerURL == "":
		return fmt.Errorf("%s needs broker-url", l.broker())
	}
	return l.checkBroker()
}

// checkURLs refuses to fall back on the private Postgres where the other processes or databases are elsewhere.
func (c Config) checkURLs() error {
	var missing []string
	scattered := !c.runsAll()
	for service, url := range c.ByService() {
		if scattered = scattered || *url != ""; *url == "" && c.needs(service) {
			missing = append(missing, service+"-database-url")
		}
	}
	if !scattered || len(missing) == 0 || c.DatabaseURL != "" || c.Data != "" {
		return nil
	}
	slices.Sort(missing)
	return fmt.Errorf("this process needs %s; or give database-url for a server, or data for a private Postgres", strings.Join(missing, ", "))
}
