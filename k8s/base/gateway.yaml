apiVersion: apps/v1
kind: Deployment
metadata:
  name: yeonri-gateway
spec:
  # No `replicas`: the autoscaler owns it.
  strategy:
    rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: yeonri-gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: yeonri-gateway}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      # Kubernetes would set YEONRI_PORT=tcp://..., which the gateway reads as its --port.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: yeonri-gateway}
      containers:
        - name: gateway
          image: yeonri-gateway
          envFrom:
            - configMapRef: {name: yeonri-gateway}
            # No pod starts without it. It holds YEONRI_API_KEY, or YEONRI_NO_API_KEY=1 to serve without keys.
            - secretRef: {name: yeonri-keys}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
            - {name: probe, containerPort: 50052}
          # Only readiness depends on Triton, so an outage there restarts no gateway.
          startupProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 2
            timeoutSeconds: 3
            failureThreshold: 90
          livenessProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            grpc: {port: 50052}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          # A core for each worker. A CPU limit would only add throttling to the latency.
          # The memory limit allows 1Gi that workers share, and for each 256Mi idle and 512Mi of waiting work.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # Numba's cache, and the workers' shared metrics.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: yeonri
spec:
  selector: {app.kubernetes.io/name: yeonri-gateway}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: grpc}
    - {name: http, port: 8080, targetPort: http, appProtocol: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: yeonri-gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: yeonri-gateway}
