# Sample Prometheus rules for Till.
groups:
  - name: till
    rules:
      - alert: TillLogDown
        expr: min by (service) (till_log_up) == 0
        for: 1m
        annotations:
          summary: The {{ $labels.service }} database is down, or was restored alone. See /health/ready.
      - alert: TillDeadLetters
        expr: max by (subscription) (till_dead_letters) > 0
        annotations:
          summary: Events of {{ $labels.subscription }} are parked, and their orders wait. See /api/v1/admin/dead-letters.
      - alert: TillSubscriptionBehind
        expr: max by (subscription) (till_subscription_oldest_age_seconds) > 30
        for: 1m
        annotations:
          summary: "{{ $labels.subscription }} is behind or paused, and orders may time out."
      - alert: TillOrdersNotSettling
        expr: min by (status) (till_orders_unsettled_oldest_age_seconds{status=~"cancelling|failed"}) > 60
        for: 5m
        annotations:
          summary: Orders stay {{ $labels.status }} and unsettled. See /api/v1/admin/orders?settled=false.
      - alert: TillOrdersTimingOut
        expr: sum(rate(till_orders_total{outcome="timed_out"}[5m])) / sum(rate(till_orders_total[5m])) > 0.01
        for: 5m
        annotations:
          summary: More than 1% of orders time out.
      - alert: TillCheckoutSlow
        expr: sum(rate(till_saga_duration_seconds_bucket{status="completed",le="0.5"}[5m])) / sum(rate(till_saga_duration_seconds_count{status="completed"}[5m])) < 0.9
        for: 10m
        annotations:
          summary: Over a tenth of orders take more than half a second. Manual shipments count too, so adjust this if you have many.
