---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: podlogs.monitoring.grafana.com
spec:
  group: monitoring.grafana.com
  names:
    categories:
    - agent-operator
    kind: PodLogs
    listKind: PodLogsList
    plural: podlogs
    singular: podlogs
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.agents[0].instances[0]
      name: Instance
      type: string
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
        description: PodLogs selects pods whose logs are collected, and says how lines
          are processed.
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
            description: PodLogsSpec is the desired state of a PodLogs.
            properties:
              jobLabel:
                description: A pod label whose value becomes the job label.
                type: string
              namespaceSelector:
                description: 'Where to select them. Default: this object''s namespace.'
                properties:
                  any:
                    description: |-
                      any defines the boolean describing whether all namespaces are selected in contrast to a
                      list...
                    type: boolean
                  matchNames:
                    description: matchNames defines the list of namespace names to
                      select from.
                    items:
                      type: string
                    type: array
                type: object
              pipelineStages:
                description: Steps that each line passes through, in order.
                items:
                  description: PipelineStage is one step of a log pipeline. It sets
                    exactly one field.
                  properties:
                    cri:
                      description: Unwraps lines in the CRI format.
                      type: object
                    docker:
                      description: Unwraps lines in Docker's JSON format.
                      type: object
                    drop:
                      description: Drops lines that meet all of its conditions.
                      properties:
                        dropCounterReason:
                          description: The reason under which drops are counted.
                          type: string
                        expression:
                          description: A regular expression to drop.
                          type: string
                        longerThan:
                          description: Drops lines longer than this size, such as
                            8kb.
                          type: string
                        olderThan:
                          description: Drops lines older than this duration.
                          type: string
                        source:
                          description: An extracted key that must exist, and that
                            value or expression tests.
                          type: string
                        value:
                          description: The exact value to drop.
                          type: string
                      type: object
                    json:
                      description: Extracts values from JSON.
                      properties:
                        expressions:
                          additionalProperties:
                            type: string
                          description: A JMESPath expression for each key. An empty
                            one is the key itself.
                          type: object
                        source:
                          description: 'The extracted key to read. Default: the line.'
                          type: string
                      type: object
                    labelAllow:
                      description: Removes all labels but these.
                      items:
                        type: string
                      type: array
                    labelDrop:
                      description: Removes these labels.
                      items:
                        type: string
                      type: array
                    labels:
                      additionalProperties:
                        type: string
                      description: Sets labels from extracted keys. An empty key is
                        the label's own name.
                      type: object
                    limit:
                      description: Limits the rate of lines.
                      properties:
                        burst:
                          description: Lines allowed at once.
                          type: integer
                        drop:
                          description: Drops lines over the limit, where the default
                            is to wait.
                          type: boolean
                        rate:
                          description: Lines a second.
                          type: integer
                      type: object
                    logfmt:
                      description: Extracts values from logfmt.
                      properties:
                        mapping:
                          additionalProperties:
                            type: string
                          description: The logfmt field for each key. An empty one
                            is the key itself.
                          type: object
                        source:
                          description: 'The extracted key to read. Default: the line.'
                          type: string
                      type: object
                    match:
                      description: Runs stages on, or drops, the lines that a selector
                        matches.
                      properties:
                        action:
                          description: Either keep (the default), which runs the stages,
                            or drop.
                          type: string
                        dropCounterReason:
                          description: The reason under which drops are counted.
                          type: string
                        pipelineName:
                          description: A name for the nested stages.
                          type: string
                        selector:
                          description: LogQL label matchers and line filters.
                          type: string
                        stages:
                          description: A YAML list of stages.
                          type: string
                      required:
                      - selector
                      type: object
                    metrics:
                      additionalProperties:
                        description: MetricsStage derives one metric from lines.
                        properties:
                          action:
                            description: 'What a line does to the metric: inc, dec,
                              add, sub or set.'
                            type: string
                          buckets:
                            description: A histogram's upper bounds.
                            items:
                              type: string
                            type: array
                          countEntryBytes:
                            description: Adds the size of each line.
                            type: boolean
                          description:
                            description: The metric's help text.
                            type: string
                          matchAll:
                            description: Counts every line.
                            type: boolean
                          maxIdleDuration:
                            description: How long a series outlives its last line.
                            type: string
                          prefix:
                            description: Put before the metric's name.
                            type: string
                          source:
                            description: 'The extracted key to read. Default: the
                              metric''s name.'
                            type: string
                          type:
                            description: One of counter, gauge and histogram.
                            type: string
                          value:
                            description: Counts only lines whose source has this value.
                            type: string
                        required:
                        - action
                        - type
                        type: object
                      description: Derives metrics from lines, by metric name.
                      type: object
                    multiline:
                      description: Joins lines into blocks.
                      properties:
                        firstLine:
                          description: A regular expression that matches the start
                            of a block.
                          type: string
                        maxLines:
                          description: The most lines in a block.
                          type: integer
                        maxWaitTime:
                          description: How long to wait for a block's next line.
                          type: string
                      required:
                      - firstLine
                      type: object
                    output:
                      description: Replaces the line with an extracted value.
                      properties:
                        source:
                          description: The extracted key that becomes the line.
                          type: string
                      required:
                      - source
                      type: object
                    pack:
                      description: Moves labels into the line, as JSON.
                      properties:
                        ingestTimestamp:
                          description: Sets the line's time to the time of packing.
                          type: boolean
                        labels:
                          description: The labels to move.
                          items:
                            type: string
                          type: array
                      required:
                      - labels
                      type: object
                    regex:
                      description: Extracts the named groups of a regular expression.
                      properties:
                        expression:
                          description: An RE2 expression.
                          type: string
                        source:
                          description: 'The extracted key to read. Default: the line.'
                          type: string
                      required:
                      - expression
                      type: object
                    replace:
                      description: Rewrites the groups of a regular expression.
                      properties:
                        expression:
                          description: An RE2 expression.
                          type: string
                        replace:
                          description: A Go template for each group's new text.
                          type: string
                        source:
                          description: 'The extracted key to read. Default: the line.'
                          type: string
                      required:
                      - expression
                      type: object
                    staticLabels:
                      additionalProperties:
                        type: string
                      description: Sets labels to fixed values.
                      type: object
                    structuredMetadata:
                      additionalProperties:
                        type: string
                      description: Sets structured metadata from labels, which it
                        removes, or from extracted keys.
                      type: object
                    template:
                      description: Sets an extracted key from a Go template.
                      properties:
                        source:
                          description: The key to set.
                          type: string
                        template:
                          description: A Go template for its value.
                          type: string
                      required:
                      - source
                      - template
                      type: object
                    tenant:
                      description: Chooses the line's tenant.
                      properties:
                        label:
                          description: The label that holds the tenant.
                          type: string
                        source:
                          description: The extracted key that holds the tenant.
                          type: string
                        value:
                          description: The tenant.
                          type: string
                      type: object
                    timestamp:
                      description: Sets the line's time from an extracted value.
                      properties:
                        actionOnFailure:
                          description: Either fudge (the default), which follows the
                            previous line's time, or skip.
                          type: string
                        fallbackFormats:
                          description: Formats to try next.
                          items:
                            type: string
                          type: array
                        format:
                          description: A Go layout, its name, or Unix, UnixMs, UnixUs
                            or UnixNs.
                          type: string
                        location:
                          description: The IANA zone of times that name none.
                          type: string
                        source:
                          description: The extracted key that holds the time.
                          type: string
                      required:
                      - format
                      - source
                      type: object
                  type: object
                type: array
              podTargetLabels:
                description: Pod labels to copy to the streams.
                items:
                  type: string
                type: array
              relabelings:
                description: Rules applied to each container's labels.
                items:
                  description: |-
                    RelabelConfig allows dynamic rewriting of the label set for targets, alerts,
                    scraped samples and...
                  properties:
                    action:
                      default: replace
                      description: action to perform based on the regex matching.
                      enum:
                      - replace
                      - Replace
                      - keep
                      - Keep
                      - drop
                      - Drop
                      - hashmod
                      - HashMod
                      - labelmap
                      - LabelMap
                      - labeldrop
                      - LabelDrop
                      - labelkeep
                      - LabelKeep
                      - lowercase
                      - Lowercase
                      - uppercase
                      - Uppercase
                      - keepequal
                      - KeepEqual
                      - dropequal
                      - DropEqual
                      type: string
                    modulus:
                      description: modulus to take of the hash of the source label
                        values.
                      format: int64
                      minimum: 0
                      type: integer
                    regex:
                      description: regex defines the regular expression against which
                        the extracted value is matched.
                      type: string
                    replacement:
                      description: |-
                        replacement value against which a Replace action is performed if the
                        regular expression matches.
                      type: string
                    separator:
                      description: separator defines the string between concatenated
                        SourceLabels.
                      type: string
                    sourceLabels:
                      description: sourceLabels defines the source labels select values
                        from existing labels.
                      items:
                        description: |-
                          LabelName is a valid Prometheus label name.
                          For Prometheus 3.
                        type: string
                      type: array
                    targetLabel:
                      description: targetLabel defines the label to which the resulting
                        string is written in a replacement.
                      type: string
                  type: object
                type: array
              selector:
                description: Selects pods.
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
            required:
            - selector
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
