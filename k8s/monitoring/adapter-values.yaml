# Values for the prometheus-adapter Helm chart: the two custom metrics that the autoscalers read.
prometheus:
  # The Service that the Prometheus Operator makes, whatever the Helm release is called.
  url: http://prometheus-operated.monitoring.svc
  port: 9090
rules:
  custom:
    # How full a gateway's fuller queue is, from 0 to about 1.
    - name: {as: yeonri_queue_fill}
      seriesQuery: yeonri_queue_characters{namespace!="",pod!=""}
      resources:
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      metricsQuery: >-
        max by (<<.GroupBy>>) (
          avg_over_time(yeonri_queue_characters{<<.LabelMatchers>>}[2m])
          / clamp_min(yeonri_queue_capacity_characters{<<.LabelMatchers>>}, 1))
    # A call's mean wait in Triton's queue. An idle pod gives 0.
    - name: {as: yeonri_triton_queue_seconds}
      seriesQuery: nv_inference_queue_duration_us{model="yeonri",namespace!="",pod!=""}
      resources:
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      metricsQuery: >-
        sum by (<<.GroupBy>>) (rate(nv_inference_queue_duration_us{model="yeonri",<<.LabelMatchers>>}[2m])) / 1e6
        / clamp_min(sum by (<<.GroupBy>>) (rate(nv_inference_request_success{model="yeonri",<<.LabelMatchers>>}[2m])), 1)
