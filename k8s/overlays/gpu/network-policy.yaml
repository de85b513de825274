apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: yeonri-gateway-to-triton
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: yeonri-gateway}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: yeonri-triton}
      ports: [{port: 8001}]
    # To any address, since a node-local DNS cache is in no namespace.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: yeonri-triton
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: yeonri-triton}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: yeonri-gateway}
      ports: [{port: 8001}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 8002}]
