// Package metrics tells Prometheus and the log what a process does. Counters and histograms are
// of what this process committed, so they add up over replicas; gauges are of the whole shop.
package metrics

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/order"
	"example.com/till/eventstore"
)

// Metrics are one process's.
type Metrics struct {
	logger   *slog.Logger
	registry *prometheus.Registry
	orders   *prometheus.CounterVec
	sagas    *prometheus.HistogramVec
	batches  *prometheus.HistogramVec
}

// New returns metrics that have counted nothing yet.
func New(logger *slog.Logger) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	m := &Metrics{
		logger: logger, registry: registry,
		orders: with.NewCounterVec(prometheus.CounterOpts{
			Name: "till_orders_total", Help: "Orders that have ended: completed, or the code of their failure.",
		}, []string{"outcome"}),
		sagas: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "till_saga_duration_seconds", Help: "Time from an order's placing to its end.",
			Buckets: []float64{.002, .005, .01, .025, .05, .1, .25, .5, 1, 5, 30, 180, 3600, 86400},
		}, []string{"status"}),
		batches: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "till_batch_events", Help: "Events in one commit.", Buckets: prometheus.ExponentialBuckets(1, 4, 8),
		}, []string{"service"}),
	}
	m.startAtZero()
	return m
}

// startAtZero lets rate() see the first order of each outcome, which it misses in a series that begins at 1.
func (m *Metrics) startAtZero() {
	m.sagas.WithLabelValues(string(order.Completed))
	m.sagas.WithLabelValues(string(order.Failed))
	m.orders.WithLabelValues(string(order.Completed))
	for _, failure := range events.Failures {
		m.orders.WithLabelValues(string(failure))
	}
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// OnCommit returns what a service's store calls with each batch.
func (m *Metrics) OnCommit(service string) func([]eventstore.Committed) {
	sizes := m.batches.WithLabelValues(service)
	return func(batch []eventstore.Committed) {
		sizes.Observe(float64(len(batch)))
		for _, c := range batch {
			if before, isOrder := c.Before.(order.Order); isOrder {
				m.orderMoved(order.Evolve(before, c.Event), c)
			} else if m.logs(slog.LevelDebug) {
				m.log(slog.LevelDebug, "event", c, slog.String("service", service), slog.String("stream", c.Stream),
					slog.String("request_id", c.Metadata.RequestID))
			}
		}
	}
}

// orderMoved logs under the request that placed the order, also when a deadline or another request moved it.
func (m *Metrics) orderMoved(o order.Order, c eventstore.Committed) {
	switch c.Event.(type) {
	case events.OrderCompleted, events.OrderFailed:
		m.orders.WithLabelValues(cmp.Or(string(o.Reason), string(o.Status))).Inc()
		m.sagas.WithLabelValues(string(o.Status)).Observe(c.RecordedAt.Sub(o.PlacedAt).Seconds())
	}
	if !m.logs(slog.LevelInfo) {
		return
	}
	var reason, by slog.Attr // empty ones are left out
	if o.Reason != "" {
		reason = slog.String("reason", string(o.Reason))
	}
	if id := c.Metadata.RequestID; id != "" && id != o.Request {
		by = slog.String("by_request_id", id)
	}
	m.log(slog.LevelInfo, "order", c, slog.String("order_id", o.ID), slog.String("request_id", o.Request), reason, by)
}

func (m *Metrics) logs(level slog.Level) bool { return m.logger.Enabled(context.Background(), level) }

func (m *Metrics) log(level slog.Level, message string, c eventstore.Committed, attrs ...slog.Attr) {
	record := slog.NewRecord(c.RecordedAt.Local(), level, message, 0)
	record.AddAttrs(slog.String("type", c.Type))
	record.AddAttrs(attrs...)
	_ = m.logger.Handler().Handle(context.Background(), record)
}
