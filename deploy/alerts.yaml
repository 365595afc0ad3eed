# Prometheus alerting rules. docs/operations.md says what each outage means for users.
groups:
  - name: fsb
    rules:
      - alert: FsbDown
        expr: absent(fsb_rooms)
        for: 2m
        labels: { severity: page }
        annotations: { summary: No node is being scraped. }
      - alert: FsbDatabaseAway
        expr: fsb_database_up == 0
        for: 1m
        labels: { severity: page }
        annotations: { summary: "{{ $labels.instance }} can admit nobody. Open sockets carry on." }
      - alert: FsbRedisAway
        expr: fsb_redis_up == 0
        for: 1m
        labels: { severity: page }
        annotations: { summary: "Rooms on {{ $labels.instance }} do not reach other nodes." }
      - alert: FsbRequestsFailing
        expr: sum(rate(fsb_http_requests_total{status=~"5.."}[5m])) / sum(rate(fsb_http_requests_total[5m])) > 0.02
        for: 5m
        labels: { severity: page }
        annotations: { summary: More than 2% of requests fail. }
      - alert: FsbNearlyFull
        expr: sum without (role, client) (fsb_sockets) / fsb_socket_limit > 0.85
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "{{ $labels.instance }} is near its socket limit. Add a node." }
      - alert: FsbDiskFilling
        expr: fsb_storage_free_bytes >= 0 and fsb_storage_free_bytes < 3 * fsb_storage_reserve_bytes
        for: 10m
        labels: { severity: ticket }
        annotations:
          { summary: "The largest tenants on {{ $labels.instance }} can store no more. Extend the disk." }
      - alert: FsbDiskFull
        expr: fsb_storage_free_bytes >= 0 and fsb_storage_free_bytes <= 1.1 * fsb_storage_reserve_bytes
        for: 1m
        labels: { severity: page }
        annotations:
          { summary: "{{ $labels.instance }} has only its reserve left. Sync and the hub store nothing." }
      - alert: FsbMemoryShort
        expr: sum without (purpose) (rate(fsb_memory_refusals_total[10m])) > 1
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "{{ $labels.instance }} keeps refusing work for memory." }
      - alert: FsbTelemetryRefused
        expr: increase(fsb_telemetry_refusals_total[1h]) > 0
        labels: { severity: ticket }
        annotations: { summary: The stats count too few. Raise FSB_TELEMETRY_ROWS or extend the disk. }
      - alert: FsbFilesRunningOut
        expr: process_open_fds / process_max_fds > 0.85 and fsb_rooms
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "Raise the limit on open files for {{ $labels.instance }}." }
      - alert: FsbViewersTooSlow
        expr: sum(rate(fsb_socket_closes_total{reason="too slow"}[10m])) > 0.2
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: Many viewers are closed as too slow. Check the network and the log budget. }
