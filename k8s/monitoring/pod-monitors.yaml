# For the Prometheus Operator, which ignores the pods' prometheus.io annotations.
# kube-prometheus-stack takes only monitors whose `release` label is the name of its own Helm release.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: yeonri-gateway
  namespace: yeonri
  labels: {release: kube-prometheus-stack}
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
  labels: {release: kube-prometheus-stack}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: yeonri-triton}
  podMetricsEndpoints:
    - {port: metrics, interval: 15s}
