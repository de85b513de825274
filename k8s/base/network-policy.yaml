# Nothing in or out, but for what the other policies allow. Probes come from the node, which always may.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: yeonri-deny
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [yeonri-gateway, yeonri-triton]}
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: yeonri-gateway
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: yeonri-gateway}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {yeonri-client: "true"}
      ports: [{port: 50051}, {port: 8080}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 8080}]
