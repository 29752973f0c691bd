---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: logsinstances.monitoring.grafana.com
spec:
  group: monitoring.grafana.com
  names:
    categories:
    - agent-operator
    kind: LogsInstance
    listKind: LogsInstanceList
    plural: logsinstances
    singular: logsinstance
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.agents[0].name
      name: Agent
      type: string
    - jsonPath: .status.agents[0].monitors
      name: PodLogs
      type: integer
    - jsonPath: .status.agents[0].rejectedCount
      name: Rejected
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: LogsInstance selects PodLogs and says where their lines go.
        properties:
          apiVersion:
            description: APIVersion defines the versioned schema of this representation
              of an object.
            type: string
          kind:
            description: Kind is a string value representing the REST resource this
              object represents.
            type: string
          metadata:
            type: object
          spec:
            description: LogsInstanceSpec is the desired state of a LogsInstance.
            properties:
              additionalScrapeConfigs:
                description: A YAML list of Promtail scrape configurations to run
                  as well.
                properties:
                  key:
                    description: The key of the secret to select from.  Must be a
                      valid secret key.
                    type: string
                  name:
                    default: ""
                    description: Name of the referent.
                    type: string
                  optional:
                    description: Specify whether the Secret or its key must be defined
                    type: boolean
                required:
                - key
                type: object
                x-kubernetes-map-type: atomic
              clients:
                description: Destinations, in place of the agent's.
                items:
                  description: LogsClient is a destination for log lines.
                  properties:
                    backoffConfig:
                      description: Retries.
                      properties:
                        maxPeriod:
                          description: The longest wait.
                          type: string
                        maxRetries:
                          description: 'Has no effect: a push is retried for as long
                            as its lines are kept.'
                          type: integer
                        minPeriod:
                          description: The first wait.
                          type: string
                      type: object
                    basicAuth:
                      description: A user name and password.
                      properties:
                        password:
                          description: |-
                            password defines a key of a Secret containing the password for
                            authentication.
                          properties:
                            key:
                              description: The key of the secret to select from.  Must
                                be a valid secret key.
                              type: string
                            name:
                              default: ""
                              description: Name of the referent.
                              type: string
                            optional:
                              description: Specify whether the Secret or its key must
                                be defined
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                        username:
                          description: |-
                            username defines a key of a Secret containing the username for
                            authentication.
                          properties:
                            key:
                              description: The key of the secret to select from.  Must
                                be a valid secret key.
                              type: string
                            name:
                              default: ""
                              description: Name of the referent.
                              type: string
                            optional:
                              description: Specify whether the Secret or its key must
                                be defined
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    batchSize:
                      description: The most bytes in a batch.
                      type: integer
                    batchWait:
                      description: The longest that a line waits for its batch.
                      type: string
                    bearerToken:
                      description: A bearer token.
                      type: string
                    bearerTokenFile:
                      description: A file of the collector that holds a bearer token.
                      type: string
                    externalLabels:
                      additionalProperties:
                        type: string
                      description: Labels added to every stream that lacks them.
                      type: object
                    oauth2:
                      description: OAuth2 client credentials.
                      properties:
                        clientId:
                          description: |-
                            clientId defines a key of a Secret or ConfigMap containing the
                            OAuth2 client's ID.
                          properties:
                            configMap:
                              description: configMap defines the ConfigMap containing
                                data to use for the targets.
                              properties:
                                key:
                                  description: The key to select from the ConfigMap's
                                    Data field.
                                  type: string
                                name:
                                  default: ""
                                  description: Name of the referent.
                                  type: string
                                optional:
                                  description: Specify whether the ConfigMap or its
                                    key must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            secret:
                              description: secret defines the Secret containing data
                                to use for the targets.
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must
                                    be a valid secret key.
                                  type: string
                                name:
                                  default: ""
                                  description: Name of the referent.
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key
                                    must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                        clientSecret:
                          description: |-
                            clientSecret defines a key of a Secret containing the OAuth2
                            client's secret.
                          properties:
                            key:
                              description: The key of the secret to select from.  Must
                                be a valid secret key.
                              type: string
                            name:
                              default: ""
                              description: Name of the referent.
                              type: string
                            optional:
                              description: Specify whether the Secret or its key must
                                be defined
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                        endpointParams:
                          additionalProperties:
                            type: string
                          description: |-
                            endpointParams configures the HTTP parameters to append to the token
                            URL.
                          type: object
                        noProxy:
                          description: |-
                            noProxy defines a comma-separated string that can contain IPs, CIDR notation, domain names
                            that...
                          type: string
                        proxyConnectHeader:
                          additionalProperties:
                            items:
                              description: SecretKeySelector selects a key of a Secret.
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must
                                    be a valid secret key.
                                  type: string
                                name:
                                  default: ""
                                  description: Name of the referent.
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key
                                    must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            type: array
                          description: |-
                            proxyConnectHeader optionally specifies headers to send to
                            proxies during CONNECT requests.
                          type: object
                          x-kubernetes-map-type: atomic
                        proxyFromEnvironment:
                          description: proxyFromEnvironment defines whether to use
                            the proxy configuration defined by environment...
                          type: boolean
                        proxyUrl:
                          description: proxyUrl defines the HTTP proxy server to use.
                          pattern: ^(http|https|socks5)://.+$
                          type: string
                        scopes:
                          description: scopes defines the OAuth2 scopes used for the
                            token request.
                          items:
                            type: string
                          type: array
                        tlsConfig:
                          description: tlsConfig defines the TLS configuration to
                            use when connecting to the OAuth2 server.
                          properties:
                            ca:
                              description: ca defines the Certificate authority used
                                when verifying server certificates.
                              properties:
                                configMap:
                                  description: configMap defines the ConfigMap containing
                                    data to use for the targets.
                                  properties:
                                    key:
                                      description: The key to select from the ConfigMap's
                                        Data field.
                                      type: string
                                    name:
                                      default: ""
                                      description: Name of the referent.
                                      type: string
                                    optional:
                                      description: Specify whether the ConfigMap or
                                        its key must be defined
                                      type: boolean
                                  required:
                                  - key
                                  type: object
                                  x-kubernetes-map-type: atomic
                                secret:
                                  description: secret defines the Secret containing
                                    data to use for the targets.
                                  properties:
                                    key:
                                      description: The key of the secret to select
                                        from.  Must be a valid secret key.
                                      type: string
                                    name:
                                      default: ""
                                      description: Name of the referent.
                                      type: string
                                    optional:
                                      description: Specify whether the Secret or its
                                        key must be defined
                                      type: boolean
                                  required:
                                  - key
                                  type: object
                                  x-kubernetes-map-type: atomic
                              type: object
                            cert:
                              description: cert defines the Client certificate to
                                present when doing client-authentication.
                              properties:
                                configMap:
                                  description: configMap defines the ConfigMap containing
                                    data to use for the targets.
                                  properties:
                                    key:
                                      description: The key to select from the ConfigMap's
                                        Data field.
                                      type: string
                                    name:
                                      default: ""
                                      description: Name of the referent.
                                      type: string
                                    optional:
                                      description: Specify whether the ConfigMap or
                                        its key must be defined
                                      type: boolean
                                  required:
                                  - key
                                  type: object
                                  x-kubernetes-map-type: atomic
                                secret:
                                  description: secret defines the Secret containing
                                    data to use for the targets.
                                  properties:
                                    key:
                                      description: The key of the secret to select
                                        from.  Must be a valid secret key.
                                      type: string
                                    name:
                                      default: ""
                                      description: Name of the referent.
                                      type: string
                                    optional:
                                      description: Specify whether the Secret or its
                                        key must be defined
                                      type: boolean
                                  required:
                                  - key
                                  type: object
                                  x-kubernetes-map-type: atomic
                              type: object
                            insecureSkipVerify:
                              description: insecureSkipVerify defines how to disable
                                target certificate validation.
                              type: boolean
                            keySecret:
                              description: keySecret defines the Secret containing
                                the client key file for the targets.
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must
                                    be a valid secret key.
                                  type: string
                                name:
                                  default: ""
                                  description: Name of the referent.
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key
                                    must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            maxVersion:
                              description: |-
                                maxVersion defines the maximum acceptable TLS version.

                                It requires Prometheus >= v2.41.
                              enum:
                              - TLS10
                              - TLS11
                              - TLS12
                              - TLS13
                              type: string
                            minVersion:
                              description: |-
                                minVersion defines the minimum acceptable TLS version.

                                It requires Prometheus >= v2.35.
                              enum:
                              - TLS10
                              - TLS11
                              - TLS12
                              - TLS13
                              type: string
                            serverName:
                              description: serverName is used to verify the hostname
                                for the targets.
                              type: string
                          type: object
                        tokenUrl:
                          description: tokenUrl defines the URL to fetch the token
                            from.
                          pattern: ^(http|https)://.+$
                          type: string
                      required:
                      - clientId
                      - clientSecret
                      - tokenUrl
                      type: object
                    proxyUrl:
                      description: A proxy to send through.
                      type: string
                    tenantId:
                      description: The tenant of lines that name none.
                      type: string
                    timeout:
                      description: The time limit of a request.
                      type: string
                    tlsConfig:
                      description: TLS settings.
                      properties:
                        ca:
                          description: ca defines the Certificate authority used when
                            verifying server certificates.
                          properties:
                            configMap:
                              description: configMap defines the ConfigMap containing
                                data to use for the targets.
                              properties:
                                key:
                                  description: The key to select from the ConfigMap's
                                    Data field.
                                  type: string
                                name:
                                  default: ""
                                  description: Name of the referent.
                                  type: string
                                optional:
                                  description: Specify whether the ConfigMap or its
                                    key must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            secret:
                              description: secret defines the Secret containing data
                                to use for the targets.
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must
                                    be a valid secret key.
                                  type: string
                                name:
                                  default: ""
                                  description: Name of the referent.
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key
                                    must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                        caFile:
                          description: caFile defines the path to the CA cert in the
                            Prometheus container to use for the targets.
                          type: string
                        cert:
                          description: cert defines the Client certificate to present
                            when doing client-authentication.
                          properties:
                            configMap:
                              description: configMap defines the ConfigMap containing
                                data to use for the targets.
                              properties:
                                key:
                                  description: The key to select from the ConfigMap's
                                    Data field.
                                  type: string
                                name:
                                  default: ""
                                  description: Name of the referent.
                                  type: string
                                optional:
                                  description: Specify whether the ConfigMap or its
                                    key must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            secret:
                              description: secret defines the Secret containing data
                                to use for the targets.
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must
                                    be a valid secret key.
                                  type: string
                                name:
                                  default: ""
                                  description: Name of the referent.
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key
                                    must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                        certFile:
                          description: certFile defines the path to the client cert
                            file in the Prometheus container for the targets.
                          type: string
                        insecureSkipVerify:
                          description: insecureSkipVerify defines how to disable target
                            certificate validation.
                          type: boolean
                        keyFile:
                          description: keyFile defines the path to the client key
                            file in the Prometheus container for the targets.
                          type: string
                        keySecret:
                          description: keySecret defines the Secret containing the
                            client key file for the targets.
                          properties:
                            key:
                              description: The key of the secret to select from.  Must
                                be a valid secret key.
                              type: string
                            name:
                              default: ""
                              description: Name of the referent.
                              type: string
                            optional:
                              description: Specify whether the Secret or its key must
                                be defined
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                        maxVersion:
                          description: |-
                            maxVersion defines the maximum acceptable TLS version.

                            It requires Prometheus >= v2.41.
                          enum:
                          - TLS10
                          - TLS11
                          - TLS12
                          - TLS13
                          type: string
                        minVersion:
                          description: |-
                            minVersion defines the minimum acceptable TLS version.

                            It requires Prometheus >= v2.35.
                          enum:
                          - TLS10
                          - TLS11
                          - TLS12
                          - TLS13
                          type: string
                        serverName:
                          description: serverName is used to verify the hostname for
                            the targets.
                          type: string
                      type: object
                    url:
                      description: The store's push endpoint.
                      type: string
                  required:
                  - url
                  type: object
                type: array
              podLogsNamespaceSelector:
                description: Where to select them. Unset is the instance's namespace,
                  {} all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: A label selector requirement is a selector that
                        contains values, a key, and an operator that...
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: operator represents a key's relationship to
                            a set of values.
                          type: string
                        values:
                          description: values is an array of string values.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: matchLabels is a map of {key,value} pairs.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              podLogsSelector:
                description: Selects PodLogs. Unset selects none, {} all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: A label selector requirement is a selector that
                        contains values, a key, and an operator that...
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: operator represents a key's relationship to
                            a set of values.
                          type: string
                        values:
                          description: values is an array of string values.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: matchLabels is a map of {key,value} pairs.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              targetConfig:
                description: How log files are found.
                properties:
                  syncPeriod:
                    description: The time between searches for new files.
                    type: string
                type: object
            type: object
          status:
            description: Reports sums up what each agent made of an object.
            properties:
              agents:
                description: One report from each agent that selects the object.
                items:
                  description: AgentReport is what one agent made of an object.
                  properties:
                    conditions:
                      description: The state of the object, for kubectl wait.
                      items:
                        description: Condition contains details for one aspect of
                          the current state of this API Resource.
                        properties:
                          lastTransitionTime:
                            description: lastTransitionTime is the last time the condition
                              transitioned from one status to another.
                            format: date-time
                            type: string
                          message:
                            description: message is a human readable message indicating
                              details about the transition.
                            maxLength: 32768
                            type: string
                          observedGeneration:
                            description: observedGeneration represents the .metadata.generation
                              that the condition was set based upon.
                            format: int64
                            minimum: 0
                            type: integer
                          reason:
                            description: reason contains a programmatic identifier
                              indicating the reason for the condition's last transition.
                            maxLength: 1024
                            minLength: 1
                            pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                            type: string
                          status:
                            description: status of the condition, one of True, False,
                              Unknown.
                            enum:
                            - "True"
                            - "False"
                            - Unknown
                            type: string
                          type:
                            description: type of condition in CamelCase or in foo.example.com/CamelCase.
                            maxLength: 316
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                      x-kubernetes-list-map-keys:
                      - type
                      x-kubernetes-list-type: map
                    instances:
                      description: For a PodLogs, the LogsInstances that select it,
                        as namespace/name.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    monitors:
                      description: How many ServiceMonitors, PodMonitors, Probes and
                        ScrapeConfigs run, or for logs how many PodLogs.
                      format: int32
                      type: integer
                    name:
                      description: The agent's name.
                      type: string
                    namespace:
                      description: The agent's namespace.
                      type: string
                    notes:
                      description: Fields that were set aside or have no effect, and
                        why.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    observedGeneration:
                      description: The generation that this status describes.
                      format: int64
                      type: integer
                    rejected:
                      description: The first 50 of them.
                      items:
                        description: Rejection says why a selected object was not
                          taken as it stands.
                        properties:
                          generation:
                            description: The generation that was rejected.
                            format: int64
                            type: integer
                          kind:
                            description: The object's kind.
                            type: string
                          lastGoodRunning:
                            description: Whether an earlier version of the object
                              still runs.
                            type: boolean
                          message:
                            description: The field at fault and the remedy.
                            type: string
                          name:
                            description: The object's name.
                            type: string
                          namespace:
                            description: The object's namespace.
                            type: string
                          part:
                            description: Set if only this part of the object was rejected.
                            type: string
                        required:
                        - kind
                        - message
                        - name
                        - namespace
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    rejectedCount:
                      description: How many selected objects were rejected.
                      format: int32
                      type: integer
                  required:
                  - name
                  - namespace
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - namespace
                - name
                x-kubernetes-list-type: map
              conditions:
                description: The state of the object, for kubectl wait.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition
                        transitioned from one status to another.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating
                        details about the transition.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation
                        that the condition was set based upon.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating
                        the reason for the condition's last transition.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              notes:
                description: Fields that were set aside or have no effect, and why.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
