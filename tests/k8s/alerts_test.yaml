# For `promtool test rules`. In each case namespace `bad` must fire and namespace `good`, just short of it, must not.
rule_files: [../../k8s/monitoring/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'yeonri_ready_workers{namespace="bad",pod="a"}', values: 2 0x9}
      - {series: 'yeonri_ready_workers{namespace="good",pod="a"}', values: 2 0x9}
      - {series: 'yeonri_ready_workers{namespace="good",pod="b"}', values: 2x10}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 2m, exp_samples: []}
      - expr: &firing count by (alertname, namespace) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{alertname="YeonriDown",namespace="bad"}', value: 1}]

  - interval: 1m
    name: nothing is scraped
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: [{labels: '{alertname="YeonriDown"}', value: 1}]}

  - interval: 1m
    input_series:
      - &up {series: yeonri_ready_workers, values: 1x30}
      - {series: 'yeonri_requests_total{namespace="bad",outcome="ok"}', values: 0+1000x30}
      - {series: 'yeonri_requests_total{namespace="bad",outcome="internal"}', values: 0+8x30}
      - {series: 'yeonri_requests_total{namespace="bad",outcome="unavailable"}', values: 0+8x30}
      - {series: 'yeonri_requests_total{namespace="bad",outcome="overloaded"}', values: 0+20x30}
      - {series: 'yeonri_requests_total{namespace="good",outcome="invalid"}', values: 0+1000x30}
      - {series: 'yeonri_requests_total{namespace="good",outcome="internal"}', values: 0+8x30}
      - {series: 'yeonri_requests_total{namespace="good",outcome="overloaded"}', values: 0+8x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YeonriFailing",namespace="bad"}', value: 1}
          - {labels: '{alertname="YeonriOverloaded",namespace="bad"}', value: 1}

  - interval: 1m
    input_series:
      - *up
      - {series: 'yeonri_queue_wait_seconds_bucket{namespace="bad",queue="quick",le="0.25"}', values: 0+95x30}
      - {series: 'yeonri_queue_wait_seconds_bucket{namespace="bad",queue="quick",le="0.5"}', values: 0+100x30}
      - {series: 'yeonri_queue_wait_seconds_bucket{namespace="bad",queue="quick",le="+Inf"}', values: 0+100x30}
      - {series: 'yeonri_queue_wait_seconds_bucket{namespace="good",queue="bulk",le="0.25"}', values: 0x30}
      - {series: 'yeonri_queue_wait_seconds_bucket{namespace="good",queue="bulk",le="0.5"}', values: 0+100x30}
      - {series: 'yeonri_queue_wait_seconds_bucket{namespace="good",queue="bulk",le="+Inf"}', values: 0+100x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 20m, exp_samples: [{labels: '{alertname="YeonriSlow",namespace="bad"}', value: 1}]}

  - interval: 1m
    input_series:
      - *up
      - {series: 'yeonri_worker_restarts_total{namespace="bad"}', values: 0x15 1 2 3 3 3}
      - {series: 'yeonri_worker_restarts_total{namespace="good"}', values: 0x15 1 1 1 1 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="YeonriWorkersDying",namespace="bad"}', value: 1}]

  - interval: 1m
    name: the good one is a single restart of Triton
    input_series:
      - *up
      - {series: 'yeonri_triton_errors_total{namespace="bad",kind="failed"}', values: 0+30x30}
      - {series: 'yeonri_triton_errors_total{namespace="good",kind="unavailable"}', values: 0x17 500x12}
    alert_rule_test:
      - alertname: YeonriTritonErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {namespace: bad, kind: failed, severity: warning}
            exp_annotations: {summary: "Calls to Triton keep failing (failed), even if retries hide it."}

  - interval: 1m
    input_series:
      - *up
      - {series: 'nv_inference_request_success{namespace="bad",model="yeonri"}', values: 0+100x30}
      - {series: 'nv_inference_queue_duration_us{namespace="bad",model="yeonri"}', values: 0+6000000x30}
      - {series: 'nv_inference_request_success{namespace="good",model="yeonri"}', values: 0+100x30}
      - {series: 'nv_inference_queue_duration_us{namespace="good",model="yeonri"}', values: 0+4000000x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="YeonriTritonQueueing",namespace="bad"}', value: 1}]
