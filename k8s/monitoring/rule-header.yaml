# With alerts.yaml indented below it, this is a rule object for the Prometheus Operator.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: yeonri
  namespace: yeonri
  labels: {release: kube-prometheus-stack}
spec:
