# Gateways that send the encoder's work to Triton on GPUs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: yeonri
resources:
  - ../../base
  - triton.yaml
  - autoscaler.yaml
  - network-policy.yaml
images:
  - {name: yeonri-gateway, newTag: 0.2.0}
  - {name: yeonri-triton, newTag: 0.2.0}
configMapGenerator:
  - name: yeonri-gateway
    behavior: merge
    literals:
      - YEONRI_WORKERS=4
      # With the encoder on a GPU, Kiwi would take most of a gateway's time.
      - YEONRI_ANALYSER=fast
      - YEONRI_TRITON=yeonri-triton:8001
patches:
  - target: {kind: Deployment, name: yeonri-gateway}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value:
          requests: {cpu: "4", memory: 4Gi}
          limits: {memory: 6Gi}
