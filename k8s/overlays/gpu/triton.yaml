apiVersion: apps/v1
kind: Deployment
metadata:
  name: yeonri-triton
spec:
  # Gateways use only a Triton with their own model. When both images change, the old pods here must last
  # until the gateways have rolled, which they do as soon as the first new pod is ready.
  minReadySeconds: 120
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: yeonri-triton}
  template:
    metadata:
      labels: {app.kubernetes.io/name: yeonri-triton}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8002"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: triton
          image: yeonri-triton
          ports:
            - {name: http, containerPort: 8000}
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
          # Over HTTP, which answers nothing else, and still works when the gRPC port has TLS.
          startupProbe:
            httpGet: {port: http, path: /v2/health/ready}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 100
          livenessProbe:
            httpGet: {port: http, path: /v2/health/live}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {port: http, path: /v2/models/yeonri/ready}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          resources:
            requests: {cpu: "6", memory: 12Gi}
            limits: {memory: 16Gi, nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            # Tensors reach the model's Python through shared memory, and a container's own 64 MB is too little.
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
        - name: shm
          emptyDir: {medium: Memory, sizeLimit: 2Gi}
---
# Headless: DNS lists every ready pod, and each gateway balances its calls over them.
apiVersion: v1
kind: Service
metadata:
  name: yeonri-triton
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: yeonri-triton}
  ports:
    - {name: grpc, port: 8001, targetPort: grpc}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: yeonri-triton
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: yeonri-triton}
