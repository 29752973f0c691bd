---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: metricstraits.standard.oam.dev
spec:
  group: standard.oam.dev
  names:
    categories:
    - oam
    kind: MetricsTrait
    listKind: MetricsTraitList
    plural: metricstraits
    singular: metricstrait
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.workloadRef.name
      name: Workload
      type: string
    - jsonPath: .status.port
      name: Port
      type: string
    - jsonPath: .status.serviceName
      name: Service
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: MetricsTrait has a workload's pods scraped.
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
            description: MetricsTraitSpec says what to scrape, and how.
            properties:
              monitorLabels:
                additionalProperties:
                  description: LabelValue is the value of a Kubernetes label.
                  maxLength: 63
                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                  type: string
                description: Further labels for the ServiceMonitor, such as those
                  that a MetricsInstance selects.
                maxProperties: 64
                type: object
                x-kubernetes-validations:
                - message: 'k8s-app, controller and gleaner.dev/* are the operator''s:
                    leave them out'
                  rule: self.all(k, !k.startsWith('gleaner.dev/') && !(k in ['k8s-app',
                    'controller']))
                - message: each key must be a label's name, such as app or example.com/team
                  rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
              scrapeService:
                description: Where the pods serve their metrics. {} takes every default.
                properties:
                  authorization:
                    description: An Authorization header, from a Secret in the trait's
                      namespace.
                    properties:
                      credentials:
                        description: credentials defines a key of a Secret in the
                          namespace that contains the credentials for...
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
                      type:
                        description: type defines the authentication type. The value
                          is case-insensitive.
                        type: string
                    type: object
                  basicAuth:
                    description: A user and password, from Secrets in the trait's
                      namespace.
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
                  enabled:
                    default: true
                    description: With false, the trait removes what it made.
                    type: boolean
                  format:
                    default: prometheus
                    description: The format of the metrics.
                    enum:
                    - prometheus
                    type: string
                  interval:
                    description: 'The time between scrapes. Default: the agent''s.'
                    maxLength: 20
                    minLength: 2
                    pattern: ^([0-9]{1,4}h)?([0-9]{1,5}m)?([0-9]{1,6}s)?$
                    type: string
                  path:
                    default: /metrics
                    description: The path of the metrics.
                    maxLength: 2048
                    type: string
                  port:
                    anyOf:
                    - type: integer
                    - type: string
                    description: 'The pods'' port, by number or name. Default: one
                      with "metrics" in its name, else the first.'
                    maxLength: 15
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be a number up to 65535, without quotes, or the
                        name of a container's port
                      rule: 'type(self) == int ? self >= 0 && self <= 65535 : self.matches(''^([0-9]+-?)*[a-z](-?[a-z0-9])*$'')'
                  sampleLimit:
                    description: A scrape with more samples than this fails.
                    format: int64
                    minimum: 0
                    type: integer
                  scheme:
                    default: http
                    description: The protocol.
                    enum:
                    - http
                    - https
                    type: string
                  scrapeTimeout:
                    description: 'The time that a scrape may take. Default: the agent''s.'
                    maxLength: 20
                    minLength: 2
                    pattern: ^([0-9]{1,4}h)?([0-9]{1,5}m)?([0-9]{1,6}s)?$
                    type: string
                  selector:
                    additionalProperties:
                      description: LabelValue is the value of a Kubernetes label.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                    description: 'The pods'' labels. Default: the workload''s selector.'
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a label's name, such as app or example.com/team
                      rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                  tlsConfig:
                    description: Settings for https.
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
                      insecureSkipVerify:
                        description: insecureSkipVerify defines how to disable target
                          certificate validation.
                        type: boolean
                      keySecret:
                        description: keySecret defines the Secret containing the client
                          key file for the targets.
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
                type: object
                x-kubernetes-validations:
                - message: 'basicAuth and authorization exclude each other: keep one'
                  rule: '!has(self.basicAuth) || !has(self.authorization)'
                - message: 'tlsConfig has no effect over http: set scheme to https'
                  rule: '!has(self.tlsConfig) || self.scheme == ''https'''
                - message: 'scrapeTimeout is longer than interval: shorten it'
                  rule: '!has(self.interval) || !has(self.scrapeTimeout) || duration(self.scrapeTimeout)
                    <= duration(self.interval)'
              workloadRef:
                description: The workload, in the trait's namespace. An OAM runtime
                  fills it in.
                properties:
                  apiVersion:
                    description: Such as apps/v1.
                    maxLength: 317
                    pattern: ^(([a-z0-9][-a-z0-9.]*/)?[a-z0-9][-a-z0-9]*)?$
                    type: string
                  kind:
                    description: Such as Deployment.
                    maxLength: 63
                    type: string
                  name:
                    description: The workload's name.
                    maxLength: 253
                    type: string
                  uid:
                    description: Not compared, so that the trait follows a workload
                      that is made anew.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
            required:
            - scrapeService
            type: object
          status:
            description: MetricsTraitStatus says what was resolved and, if nothing
              will be scraped, why.
            properties:
              conditions:
                description: Synced and Ready.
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
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              port:
                anyOf:
                - type: integer
                - type: string
                description: The port in effect.
                x-kubernetes-int-or-string: true
              selectorLabels:
                additionalProperties:
                  type: string
                description: The labels that every scraped pod has.
                type: object
              serviceMonitorName:
                description: The ServiceMonitor's name.
                type: string
              serviceMonitorNamespace:
                description: The ServiceMonitor's namespace.
                type: string
              serviceName:
                description: The Service through which the pods are found.
                type: string
              serviceReused:
                description: Whether that Service is someone else's, which the trait
                  never changes.
                type: boolean
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
