package app

import (
	"context"

	"example.com/till/eventstore"
	"example.com/till/internal/links"
)

func (c Config) links() []links.Link { return links.All(c.terms(), c.Currency) }

// relay makes a relay for each link that the process runs or, as a gateway, shows.
func (a *App) relay(ctx context.Context) error {
	var own []*eventstore.Relay
	for _, link := range a.config.links() {
		if !a.keeps(link.Consumer) {
			continue
		}
		relay, err := eventstore.NewRelay(ctx, a.logs.named(link.Source), a.logs.named(link.Consumer), link.Reactions...)
		if err != nil {
			return err
		}
		a.Relays, a.Carriers = append(a.Relays, relay), append(a.Carriers, relay)
		if link.Consumer == "orders" {
			a.answers = append(a.answers, relay)
		}
		if !a.config.runsAll() {
			relay.Hurry()
		}
		if a.config.runs(link.Consumer) {
			own = append(own, relay)
		}
	}
	a.jobs = append(a.jobs, func(ctx context.Context) error { return eventstore.RunRelays(ctx, a.logger, own...) })
	return nil
}
