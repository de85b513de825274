# Gateways that run the encoder in process.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: yeonri
resources:
  - ../../base
images:
  - {name: yeonri-gateway, newTag: 0.2.0}
configMapGenerator:
  - name: yeonri-gateway
    behavior: merge
    literals:
      - YEONRI_WORKERS=2
patches:
  - target: {kind: Deployment, name: yeonri-gateway}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value:
          requests: {cpu: "2", memory: 2Gi}
          limits: {memory: 3Gi}
  # CPU use stops at 100%, and the queue shows the demand beyond it. The gpu overlay leaves this out,
  # since a full queue there may be Triton's doing.
  - target: {kind: HorizontalPodAutoscaler, name: yeonri-gateway}
    patch: |
      - op: add
        path: /spec/metrics/-
        value:
          type: Pods
          pods:
            metric: {name: yeonri_queue_fill}
            target: {type: AverageValue, averageValue: 500m}
