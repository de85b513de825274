apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: yeonri-triton
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: yeonri-triton}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Pods
      pods:
        metric: {name: yeonri_triton_queue_seconds}
        target: {type: AverageValue, averageValue: 5m}  # 5 ms
  behavior:
    # Queue time grows much faster than load does, so add GPUs a few at a time.
    scaleUp:
      policies: [{type: Pods, value: 2, periodSeconds: 120}]
