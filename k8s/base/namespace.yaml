apiVersion: v1
kind: Namespace
metadata:
  name: yeonri
  labels:
    pod-security.kubernetes.io/enforce: restricted
