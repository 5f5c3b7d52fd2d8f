# Example rules. Every Legwork process gives the same counters, so `max without (instance)` keeps one copy of each.
groups:
  - name: legwork
    rules:
      - record: legwork:attempts:rate5m
        expr: max without (instance) (rate(legwork_attempts_total[5m]))

      - alert: LegFailing
        expr: |
          sum without (settlement) (legwork:attempts:rate5m{settlement=~"failed|unknown"})
            / sum without (settlement) (legwork:attempts:rate5m) > 0.3
          and sum without (settlement) (legwork:attempts:rate5m) * 300 >= 20
        for: 2m
        annotations:
          summary: "{{ $labels.provider }}/{{ $labels.model }} fails {{ $value | humanizePercentage }} of its attempts."

      - alert: SpendJump
        expr: |
          sum by (job) (max without (instance) (increase(legwork_spend_usd_total[1h])))
            > 2 * max_over_time(sum by (job) (max without (instance) (increase(legwork_spend_usd_total[1h])))[7d:15m] offset 1d)
        annotations:
          summary: The last hour cost over twice as much as any in the week before.

      - alert: GoneSilent
        expr: time() - max without (instance) (legwork_last_dispatch_timestamp_seconds) > 6 * 3600
        annotations:
          summary: No dispatch has come for six hours.

      - alert: LegworkCannotNotify
        expr: max without (instance) (legwork_notices_failing > 0 or legwork_alert_check_age_seconds > 120)
        for: 10m
        annotations:
          summary: Legwork's own alerts are not being checked, or not being delivered.

      - alert: LegworkDown
        expr: up{job=~"legwork.*"} == 0
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} does not answer."
