---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: remoteclusters.gleaner.dev
spec:
  group: gleaner.dev
  names:
    kind: RemoteCluster
    listKind: RemoteClusterList
    plural: remoteclusters
    singular: remotecluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.server
      name: Server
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
        description: RemoteCluster makes services of another cluster reachable through
          the gateway.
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
            description: RemoteClusterSpec says how to reach a cluster, and what of
              it.
            properties:
              accountNamespace:
                description: 'AccountNamespace holds the gateway''s ServiceAccount
                  there. Default: the first service''s.'
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              allow:
                description: Allow switches on calls that are not reads.
                properties:
                  admin:
                    description: Admin deletes series, takes snapshots, reloads and
                      quits.
                    type: boolean
                  silences:
                    description: Silences may be created and expired.
                    type: boolean
                  write:
                    description: Write sends samples or alerts, or changes dashboards.
                    type: boolean
                type: object
              displayName:
                description: 'DisplayName starts the names of the data sources in
                  Grafana. Default: the object''s name.'
                maxLength: 120
                pattern: ^[^\p{Cc}\x{FEFF}\x{FFFE}\x{FFFF} ]+( +[^\p{Cc}\x{FEFF}\x{FFFE}\x{FFFF}
                  ]+)*$
                type: string
              kubeconfig:
                description: Kubeconfig is used by the operator alone, to give the
                  gateway its access.
                properties:
                  context:
                    description: 'Context is the one to use. Default: the current
                      one, or else the only one.'
                    maxLength: 253
                    type: string
                  key:
                    default: kubeconfig
                    description: Key holds the kubeconfig.
                    maxLength: 253
                    pattern: ^[-._a-zA-Z0-9]+$
                    type: string
                  name:
                    description: Name is the Secret's.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              services:
                default:
                - kind: Prometheus
                  name: prometheus
                  namespace: monitoring
                  port: web
                - kind: Alertmanager
                  name: alertmanager
                  namespace: monitoring
                  port: web
                description: 'Services are those to reach. Default: Prometheus and
                  Alertmanager in namespace monitoring.'
                items:
                  description: Service is a Service of the remote cluster.
                  properties:
                    healthPath:
                      description: 'HealthPath must answer a GET with 2xx. Default:
                        where the kind tells its version.'
                      maxLength: 200
                      minLength: 1
                      pattern: ^(/\.*[-\w~:@][-\w~:@.]*)*/?$
                      type: string
                    https:
                      description: HTTPS is for a service that serves TLS.
                      type: boolean
                    kind:
                      description: ServiceKind says which calls pass, how health is
                        asked for, and what Grafana gets.
                      enum:
                      - Prometheus
                      - Alertmanager
                      - Grafana
                      - Other
                      type: string
                    name:
                      description: Name is the service's part of the gateway's URLs.
                      maxLength: 40
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    namespace:
                      default: monitoring
                      description: Namespace is the Service's.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    pathPrefix:
                      description: PathPrefix is the program's route prefix, such
                        as /prometheus. Callers leave it out.
                      maxLength: 200
                      pattern: ^(/\.*[-\w~:@][-\w~:@.]*)*$
                      type: string
                    port:
                      anyOf:
                      - type: integer
                      - type: string
                      description: Port is the name or number of one of the Service's
                        ports.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be a port's name, or a number from 1 to 65535
                        rule: type(self) == string || int(self) > 0 && int(self) <
                          65536
                    queryPaths:
                      description: QueryPaths are readPaths that pass POST too.
                      items:
                        description: PathPattern is a path in which * is any one segment,
                          and at the end all that is below.
                        maxLength: 200
                        minLength: 1
                        pattern: ^(/\.*[-\w~:@][-\w~:@.]*|/\*)*/?$
                        type: string
                      maxItems: 64
                      type: array
                    readPaths:
                      description: ReadPaths pass GET and HEAD, beside those of the
                        kind.
                      items:
                        description: PathPattern is a path in which * is any one segment,
                          and at the end all that is below.
                        maxLength: 200
                        minLength: 1
                        pattern: ^(/\.*[-\w~:@][-\w~:@.]*|/\*)*/?$
                        type: string
                      maxItems: 64
                      type: array
                    service:
                      description: 'Service is the Service''s name. Default: the same
                        as name.'
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - kind
                  - name
                  - port
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .healthPath
                    message: kind Other needs a healthPath, such as /ready
                    rule: self.kind != 'Other' || has(self.healthPath)
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              token:
                default: {}
                description: Token says how long the gateway's tokens last.
                properties:
                  lifetime:
                    default: 1h
                    description: Lifetime is asked of the remote API server, which
                      may grant less.
                    type: string
                    x-kubernetes-validations:
                    - message: must be from 10m to 24h
                      rule: duration(self) >= duration('10m') && duration(self) <=
                        duration('24h')
                  renewAfter:
                    default: 20m
                    description: RenewAfter is the age at which a token is replaced,
                      or half its lifetime if that is less.
                    type: string
                    x-kubernetes-validations:
                    - message: must be at least 1s
                      rule: duration(self) >= duration('1s')
                type: object
            required:
            - kubeconfig
            type: object
            x-kubernetes-validations:
            - fieldPath: .displayName
              message: 'displayName cannot change, as dashboards refer to the UIDs
                that come from it: create the object anew'
              rule: has(self.displayName) == has(oldSelf.displayName) && (!has(self.displayName)
                || self.displayName == oldSelf.displayName)
          status:
            description: RemoteClusterStatus is what the operator last found.
            properties:
              conditions:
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
              objects:
                description: Objects are those that the operator has made in remote
                  clusters, and must remove.
                items:
                  description: RemoteObject is an object in a remote cluster.
                  properties:
                    kind:
                      enum:
                      - ServiceAccount
                      - Role
                      - RoleBinding
                      type: string
                    kubeconfig:
                      description: Kubeconfig is the last one that led to it.
                      properties:
                        context:
                          description: 'Context is the one to use. Default: the current
                            one, or else the only one.'
                          maxLength: 253
                          type: string
                        key:
                          default: kubeconfig
                          description: Key holds the kubeconfig.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        name:
                          description: Name is the Secret's.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                    name:
                      type: string
                    namespace:
                      type: string
                    retiredAt:
                      description: RetiredAt is when the spec ceased to need it.
                      format: date-time
                      type: string
                    server:
                      type: string
                    uid:
                      description: UID is set once it is known to exist.
                      type: string
                  required:
                  - kind
                  - kubeconfig
                  - name
                  - namespace
                  - server
                  type: object
                type: array
              observedGeneration:
                format: int64
                type: integer
              server:
                description: Server is the API server to which the gateway sends requests.
                type: string
              services:
                description: Services holds the result of a request to each, through
                  the gateway.
                items:
                  description: ServiceStatus is the result of a request through the
                    whole path.
                  properties:
                    failedLink:
                      description: FailedLink is Gateway, APIServer, Access or Service.
                      type: string
                    healthy:
                      type: boolean
                    latency:
                      description: Latency is that of the request at observedAt.
                      type: string
                    message:
                      type: string
                    name:
                      type: string
                    observedAt:
                      description: ObservedAt is when this result was recorded. Later
                        ones that are much alike are not.
                      format: date-time
                      type: string
                    url:
                      description: URL is where the gateway serves it.
                      type: string
                    version:
                      type: string
                  required:
                  - healthy
                  - name
                  - observedAt
                  - url
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              token:
                description: Token describes the gateway's present token.
                properties:
                  accountUID:
                    description: AccountUID is that of the ServiceAccount, with which
                      the token ends.
                    type: string
                  expiresAt:
                    format: date-time
                    type: string
                  issuedAt:
                    format: date-time
                    type: string
                required:
                - accountUID
                - expiresAt
                - issuedAt
                type: object
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be at most 63 characters
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      status: {}
