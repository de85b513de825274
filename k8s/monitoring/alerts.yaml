groups:
  - name: yeonri
    rules:
      - alert: YeonriDown
        expr: sum by (namespace) (yeonri_ready_workers) == 0 or absent(yeonri_ready_workers)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No gateway is ready. If the pods run, check that a Triton with their model answers.

      - alert: YeonriFailing
        expr: >-
          sum by (namespace) (rate(yeonri_requests_total{outcome=~"internal|unavailable"}[5m]))
          / sum by (namespace) (rate(yeonri_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of requests fail through no fault of the client. See the gateways' logs.

      - alert: YeonriOverloaded
        expr: >-
          sum by (namespace) (rate(yeonri_requests_total{outcome="overloaded"}[5m]))
          / sum by (namespace) (rate(yeonri_requests_total[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of requests are refused for load. Check whether the autoscaler is at its maximum.

      # The bulk queue is left out: streams that send as fast as they can keep it full by design.
      - alert: YeonriSlow
        expr: >-
          histogram_quantile(0.99, sum by (namespace, le) (rate(yeonri_queue_wait_seconds_bucket{queue="quick"}[5m])))
          > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of small requests wait more than 250 ms to start.

      - alert: YeonriWorkersDying
        expr: increase(yeonri_worker_restarts_total[15m]) > 2
        labels: {severity: warning}
        annotations:
          summary: A gateway keeps replacing its workers. Check its memory limit.

      - alert: YeonriTritonErrors
        expr: sum by (namespace, kind) (rate(yeonri_triton_errors_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Calls to Triton keep failing ({{ $labels.kind }}), even if retries hide it.

      - alert: YeonriTritonQueueing
        expr: >-
          sum by (namespace) (rate(nv_inference_queue_duration_us{model="yeonri"}[5m]))
          / sum by (namespace) (rate(nv_inference_request_success{model="yeonri"}[5m])) > 50e3
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Calls wait over 50 ms in Triton's queue. Check for pods that are waiting for a GPU.
