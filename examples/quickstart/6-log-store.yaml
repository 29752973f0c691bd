# A throwaway store for logs: a VictoriaLogs that accepts Loki's pushes from anyone in the cluster.
# If you have a store, leave this file out and put its URL in 7-logs.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: log-store
  namespace: logging
spec:
  selector:
    matchLabels: {app: log-store}
  template:
    metadata:
      labels: {app: log-store}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: victoria-logs
          image: docker.io/victoriametrics/victoria-logs:v1.52.2
          args:
            - -storageDataPath=/data
            - -retentionPeriod=1d
            - -loki.disableMessageParsing # Keeps a JSON line as it is, as Loki does.
          ports:
            - {name: http, containerPort: 9428}
          readinessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 2
          volumeMounts:
            - {name: data, mountPath: /data}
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
  name: log-store
  namespace: logging
spec:
  selector: {app: log-store}
  ports:
    - {name: http, port: 9428}
