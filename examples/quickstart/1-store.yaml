# A throwaway store: a Prometheus that scrapes nothing and accepts remote writes from anyone
# in the cluster. If you have a store, leave this file out and put its URL in 3-agent.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: store
  namespace: monitoring
spec:
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: prometheus
          image: quay.io/prometheus/prometheus:v3.5.0
          args:
            - --config.file=/dev/null
            - --storage.tsdb.path=/prometheus
            - --storage.tsdb.retention.time=6h
            - --web.enable-remote-write-receiver
          ports:
            - {name: http, containerPort: 9090}
          readinessProbe:
            httpGet: {path: /-/ready, port: http}
            periodSeconds: 2
          volumeMounts:
            - {name: data, mountPath: /prometheus}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      volumes:
        - name: data
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: store
  namespace: monitoring
spec:
  selector: {app: store}
  ports:
    - {name: http, port: 9090}
