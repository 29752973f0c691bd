- metadata:
    labels:
      app.kubernetes.io/managed-by: grafana-agent-operator
      gleaner.dev/integration: main-cache-071cc9005768a98e
      operator.agent.grafana.com/name: main
      operator.agent.grafana.com/type: integrations
    name: main-cache-071cc9005768a98e
    namespace: ns
    ownerReferences:
    - apiVersion: monitoring.grafana.com/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: GrafanaAgent
      name: main
      uid: ""
  spec:
    internalTrafficPolicy: Local
    ports:
    - name: udp
      port: 8125
      protocol: UDP
      targetPort: 8125
    publishNotReadyAddresses: true
    selector:
      gleaner.dev/integration: main-cache-071cc9005768a98e
      operator.agent.grafana.com/type: integrations
  status:
    loadBalancer: {}
- data:
    env-PASSWORD: aHVudGVyMg==
    file-3a7d7d944c4982df: Y2E=
    file-3cadbdf96f8e2648: YTogYg==
  metadata:
    labels:
      app.kubernetes.io/managed-by: grafana-agent-operator
      gleaner.dev/integration: main-cache-071cc9005768a98e
      operator.agent.grafana.com/name: main
      operator.agent.grafana.com/type: integrations
    name: main-cache-071cc9005768a98e-files
    namespace: ns
    ownerReferences:
    - apiVersion: monitoring.grafana.com/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: GrafanaAgent
      name: main
      uid: ""
- metadata:
    annotations:
      a: b
    labels:
      app.kubernetes.io/instance: main
      app.kubernetes.io/managed-by: grafana-agent-operator
      app.kubernetes.io/name: grafana-agent
      gleaner.dev/integration: main-cache-071cc9005768a98e
      grafana-agent: main
      operator.agent.grafana.com/name: main
      operator.agent.grafana.com/type: integrations
    name: main-cache-071cc9005768a98e
    namespace: ns
    ownerReferences:
    - apiVersion: monitoring.grafana.com/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: GrafanaAgent
      name: main
      uid: ""
  spec:
    minReadySeconds: 10
    selector:
      matchLabels:
        app.kubernetes.io/instance: main
        app.kubernetes.io/managed-by: grafana-agent-operator
        app.kubernetes.io/name: grafana-agent
        gleaner.dev/integration: main-cache-071cc9005768a98e
        grafana-agent: main
        operator.agent.grafana.com/name: main
        operator.agent.grafana.com/type: integrations
    template:
      metadata:
        annotations:
          azure.workload.identity/skip-containers: exporter
          eks.amazonaws.com/skip-containers: exporter
          gleaner.dev/content: cec0db2707b54ab62fed9735687ee71a
          kubectl.kubernetes.io/default-container: grafana-agent
        labels:
          app.kubernetes.io/instance: main
          app.kubernetes.io/managed-by: grafana-agent-operator
          app.kubernetes.io/name: grafana-agent
          app.kubernetes.io/version: dev
          gleaner.dev/integration: main-cache-071cc9005768a98e
          grafana-agent: main
          operator.agent.grafana.com/name: main
          operator.agent.grafana.com/type: integrations
      spec:
        automountServiceAccountToken: false
        containers:
        - args:
          - --plan.secret=ns/main-cache-071cc9005768a98e-plan
          - --plan.key-file=/var/lib/grafana-agent/config-in/plan.key
          - --storage.path=/var/lib/grafana-agent/data
          - --web.listen-address=:8080
          - --log.level=info
          - --log.format=logfmt
          - --storage.max-bytes=268435456
          command:
          - /usr/local/bin/gleaner-metrics
          env:
          - name: POD_NAME
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: metadata.name
          - name: AGENT_DEPLOY_MODE
            value: operator
          - name: HOSTNAME
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: spec.nodeName
          - name: SHARD
            value: "0"
          image: gleaner
          name: grafana-agent
          ports:
          - containerPort: 8080
            name: http-metrics
            protocol: TCP
          readinessProbe:
            failureThreshold: 2
            httpGet:
              path: /-/ready
              port: http-metrics
            periodSeconds: 2
            timeoutSeconds: 3
          resources:
            limits:
              memory: 99Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /var/lib/grafana-agent/config-in
            name: config
            readOnly: true
          - mountPath: /var/lib/grafana-agent/config
            name: config-out
          - mountPath: /var/lib/grafana-agent/secrets
            name: secrets
            readOnly: true
          - mountPath: /var/lib/grafana-agent/data
            name: gleaner-state
          - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
            name: gleaner-api-access
            readOnly: true
        - args:
          - --a=$$(PASSWORD)
          env:
          - name: PASSWORD
            valueFrom:
              secretKeyRef:
                key: env-PASSWORD
                name: main-cache-071cc9005768a98e-files
          - name: USER
            value: u
          image: quay.io/a/b:v1
          name: exporter
          ports:
          - containerPort: 8125
            name: udp
            protocol: UDP
          resources:
            limits:
              memory: 99Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsGroup: 0
            runAsUser: 0
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
          - mountPath: /host/proc
            name: team-cache-proc
          - mountPath: /etc/grafana-agent/integrations
            name: gleaner-files
            readOnly: true
          - mountPath: /etc/gleaner-exporter
            name: gleaner-exporter
            readOnly: true
          - mountPath: /tmp
            name: gleaner-at-tmp
          - mountPath: /host/sys
            name: gleaner-at-host-sys
            readOnly: true
        securityContext:
          fsGroup: 65532
          fsGroupChangePolicy: OnRootMismatch
        terminationGracePeriodSeconds: 90
        tolerations:
        - operator: Exists
        volumes:
        - name: config
          secret:
            secretName: main-cache-071cc9005768a98e-plan-key
        - emptyDir: {}
          name: config-out
        - emptyDir: {}
          name: secrets
        - emptyDir: {}
          name: gleaner-state
        - hostPath:
            path: /proc
          name: team-cache-proc
        - name: gleaner-files
          secret:
            items:
            - key: file-3a7d7d944c4982df
              path: secrets/team/s/ca
            secretName: main-cache-071cc9005768a98e-files
        - name: gleaner-exporter
          secret:
            items:
            - key: file-3cadbdf96f8e2648
              path: a.yml
            secretName: main-cache-071cc9005768a98e-files
        - emptyDir: {}
          name: gleaner-at-tmp
        - hostPath:
            path: /sys
          name: gleaner-at-host-sys
        - name: gleaner-api-access
          projected:
            sources:
            - serviceAccountToken:
                expirationSeconds: 3600
                path: token
            - configMap:
                items:
                - key: ca.crt
                  path: ca.crt
                name: kube-root-ca.crt
            - downwardAPI:
                items:
                - fieldRef:
                    apiVersion: v1
                    fieldPath: metadata.namespace
                  path: namespace
    updateStrategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 10%
      type: RollingUpdate
  status:
    currentNumberScheduled: 0
    desiredNumberScheduled: 0
    numberMisscheduled: 0
    numberReady: 0
