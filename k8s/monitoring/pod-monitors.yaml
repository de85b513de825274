# For the Prometheus Operator, which ignores the pods' prometheus.io annotations.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: yeonri-gateway
  namespace: yeonri
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: yeonri-gateway}
  podMetricsEndpoints:
    - {port: http, interval: 15s}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: yeonri-triton
  namespace: yeonri
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: yeonri-triton}
  podMetricsEndpoints:
    - {port: metrics, interval: 15s}
