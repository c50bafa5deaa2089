package metrics

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/till/eventstore"
	"example.com/till/internal/inspect"
	"example.com/till/projections"
)

const scrapeTimeout = 5 * time.Second

// A Shop is what the gauges read at each scrape.
type Shop struct {
	Logs          inspect.Logs
	Subscriptions []eventstore.Subscription
	Unsettled     func(context.Context) ([]projections.Backlog, error)
}

// Watch adds the shop's gauges. Those of a database that is down are left out, never stale.
func (m *Metrics) Watch(shop Shop) { m.registry.MustRegister(gauges{shop}) }

type gauges struct{ Shop }

func (gauges) Describe(chan<- *prometheus.Desc) {}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	var reading sync.WaitGroup
	defer reading.Wait()
	for _, log := range g.Logs {
		reading.Go(func() { collectLog(ctx, log, series{out, prometheus.Labels{"service": log.Name()}}) })
	}
	for _, s := range g.Subscriptions {
		reading.Go(func() { collectSubscription(ctx, s, series{out, prometheus.Labels{"subscription": s.Name()}}) })
	}
	g.collectOrders(ctx, out)
}

func collectLog(ctx context.Context, log inspect.Log, to series) {
	head, err := log.Head(ctx)
	to.gauge("till_log_up", "Whether the log can be read and takes commands.", oneIf(err == nil && log.Halted() == nil))
	to.counter("till_conflicts_total", "Batches decided again because another process wrote first.", log.Conflicts())
	if err == nil {
		to.gauge("till_log_events", "Events in the log.", float64(head))
	}
}

func collectSubscription(ctx context.Context, s eventstore.Subscription, to series) {
	status, err := s.Status(ctx)
	if err != nil {
		return
	}
	to.gauge("till_subscription_lag_events", "Events that the subscription has not come to.", float64(status.Lag))
	to.gauge("till_subscription_oldest_age_seconds", "Age of the first of them.", status.OldestAge.Seconds())
	to.gauge("till_subscription_paused", "Whether an operator holds the subscription.", oneIf(status.Paused))
	if status.Kind == eventstore.KindRelay {
		to.gauge("till_subscription_duplicates", "Redelivered events that the checkpoint has caught.", float64(status.Duplicates))
		to.gauge("till_dead_letters", "Events that are parked.", float64(status.DeadLetters))
	}
}

func (g gauges) collectOrders(ctx context.Context, out chan<- prometheus.Metric) {
	backlogs, err := g.Unsettled(ctx)
	if err != nil {
		return
	}
	for _, b := range backlogs {
		to := series{out, prometheus.Labels{"status": string(b.Status)}}
		to.gauge("till_orders_unsettled", "Orders that are open, or failed and not yet given back.", float64(b.Count))
		to.gauge("till_orders_unsettled_oldest_age_seconds", "Time since the first of them was placed.", b.Age.Seconds())
	}
}

type series struct {
	out    chan<- prometheus.Metric
	labels prometheus.Labels
}

func (s series) gauge(name, help string, value float64) {
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, s.labels), prometheus.GaugeValue, value)
}

func (s series) counter(name, help string, value int64) {
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, s.labels), prometheus.CounterValue, float64(value))
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
