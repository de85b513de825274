apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - gateway.yaml
  - autoscaler.yaml
  - network-policy.yaml
configMapGenerator:
  # Any flag of `yeonri serve`. A change here rolls the pods.
  - name: yeonri-gateway
    literals:
      - YEONRI_PROBE_PORT=50052
      # Time for the Service to stop sending new connections.
      - YEONRI_DRAIN_DELAY=5
