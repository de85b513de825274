apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: yeonri-gateway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: yeonri-gateway}
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
